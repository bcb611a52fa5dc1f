{-# LANGUAGE BangPatterns, MagicHash, OverloadedStrings, UnboxedTuples #-}
{-# OPTIONS_GHC -fno-cse -fno-full-laziness #-}
-- The held-out workloads in Haskell. held_out.ml defines them. Usage: held-out NAME SIZE
module Main (main) where

import Control.Monad (foldM, when)
import Data.Array (Array, listArray)
import Data.Array.Base (unsafeAt, unsafeRead, unsafeWrite)
import Data.Array.IO (IOArray, newArray)
import Data.Bits (unsafeShiftR, (.&.))
import qualified Data.ByteString.Short as Short
import Data.ByteString.Short.Internal (ShortByteString (SBS), unsafeIndex)
import Data.IORef
import Data.List (foldl')
import GHC.Exts
import System.Environment (getArgs)

next, wrap :: Int -> Int
next s = s * 48271 `rem` 2147483647
wrap x = x .&. 0xfffffff

mix :: Int -> Int -> Int
mix acc x = (acc * 31 + x) `rem` 1000000007

-- derive

data Expr = Zero | One | X | Num !Int | Add !Expr !Expr | Mul !Expr !Expr | Pow !Expr !Int

add, mul :: Expr -> Expr -> Expr
add Zero !e = e
add e Zero = e
add a b = Add a b
mul Zero !_ = Zero
mul _ Zero = Zero
mul One e = e
mul e One = e
mul a b = Mul a b

pow :: Expr -> Int -> Expr
pow a k = if k == 1 then a else Pow a k

generate :: Int -> Int -> Expr
generate !depth !s
  | depth == 0 = if choice < 6 then X else Num (2 + s .&. 7)
  | choice == 0 = Pow a (2 + s .&. 3)
  | choice < 5 = Add a b
  | otherwise = Mul a b
  where choice = unsafeShiftR s 4 .&. 7
        a = generate (depth - 1) (next s)
        b = generate (depth - 1) (next (unsafeShiftR s 1 + 1))

derivative :: Expr -> Expr
derivative X = One
derivative (Add a b) = let !a' = derivative a in add a' (derivative b)
derivative (Mul a b) = let !l = mul (derivative a) b in add l (mul a (derivative b))
derivative (Pow a k) = let !outer = mul (Num k) (pow a (k - 1)) in mul outer (derivative a)
derivative _ = Zero

power :: Int -> Int -> Int
power !x k = if k == 1 then x else wrap (x * power x (k - 1))

eval :: Int -> Expr -> Int
eval !_ Zero = 0
eval _ One = 1
eval x X = x
eval _ (Num k) = k
eval x (Add a b) = wrap (eval x a + eval x b)
eval x (Mul a b) = wrap (eval x a * eval x b)
eval x (Pow a k) = power (eval x a) k

derive :: Int -> Int
derive n = go 1 1 [] 0
  where
    go :: Int -> Int -> [Expr] -> Int -> Int
    go !i !s !kept !acc
      | i > n = foldl' (\a e -> mix a (eval 5 e)) acc kept
      | otherwise =
          let !e = derivative (derivative (derivative (derivative (generate 5 s))))
           in go (i + 1) (next (next (next s))) (if i .&. 15 == 0 then e : kept else kept)
                 (mix acc (eval 3 e))

-- graph

data Vertex = Vertex { vertexId :: !Int, edges :: !(IORef Edges) }
data Edges = None | Edge !Vertex !Edges

present :: Edges -> IO Edges
present None = pure None
present (Edge v rest) = do
  its <- readIORef (edges v)
  case its of
    None -> present rest
    _ -> do { others <- present rest; pure $! Edge v others }

ids :: Int -> Edges -> Int
ids !acc None = acc
ids acc (Edge v rest) = ids (acc + vertexId v) rest

newVertex :: Int -> IO Vertex
newVertex !i = do { none <- newIORef None; pure $! Vertex i none }

graph :: Int -> IO Int
graph n = do
  let !count = n `quot` 4 + 1
  vertices <- newVertex 0 >>= newArray (0, count - 1) :: IO (IOArray Int Vertex)
  let link :: Vertex -> Int -> Int -> IO Int
      link v slot acc = do
        u <- unsafeRead vertices slot
        -- Without `lazy`, GHC passes the fields and builds a copy of the vertex for the edge.
        modifyIORef' (edges (lazy v)) (Edge u)
        others <- readIORef (edges u) >>= present
        let !its = Edge (lazy v) others
        writeIORef (edges u) its
        pure $! mix acc (ids 0 its)
      {-# INLINE link #-}
      go :: Int -> Int -> Int -> IO Int
      go !i !s !acc
        | i > n = pure acc
        | otherwise = do
            let !s0 = if i < count then s else next s
                !s1 = next s0
                !s2 = next s1
                !slot = if i < count then i else s0 `rem` count
                !below = min i count
            when (i >= count) $ unsafeRead vertices slot >>= \old -> writeIORef (edges old) None
            v <- newVertex i
            unsafeWrite vertices slot v
            acc' <- link v (s1 `rem` below) acc
            link v (s2 `rem` below) acc' >>= go (i + 1) s2
  churned <- go 1 1 0
  foldM (\ !acc i -> mix acc . ids 0 <$> (unsafeRead vertices i >>= readIORef . edges))
        churned [0 .. count - 1]

-- series

-- A bare array of doubles, as the package `primitive` has. UArray would add boxed bounds to each.
data Doubles = Doubles ByteArray#

size :: Doubles -> Int
size (Doubles a) = I# (uncheckedIShiftRL# (sizeofByteArray# a) 3#)

singleton :: Double -> Doubles
singleton (D# x) = runRW# $ \s0 -> case newByteArray# 8# s0 of
  (# s1, new #) -> case unsafeFreezeByteArray# new (writeDoubleArray# new 0# x s1) of
    (# _, a #) -> Doubles a

append :: Doubles -> Doubles -> Doubles
append (Doubles a) (Doubles b) = runRW# $ \s0 ->
  let m = sizeofByteArray# a
      n = sizeofByteArray# b
   in case newByteArray# (m +# n) s0 of
        (# s1, new #) ->
          case unsafeFreezeByteArray# new (copyByteArray# b 0# new m n (copyByteArray# a 0# new 0# m s1)) of
            (# _, both #) -> Doubles both

total :: Doubles -> Double
total readings@(Doubles a) =
  foldl' (\acc (I# i) -> acc + D# (indexDoubleArray# a i)) 0 [0 .. size readings - 1]

data Bucket = Empty | Entry !ShortByteString !Doubles ![Double] !Bucket

syllables :: Array Int ShortByteString
syllables = listArray (0, 15)
  [ "a", "be", "cor", "dune", "el", "fjord", "gi", "hal"
  , "isle", "jo", "kestrel", "lu", "mar", "north", "o", "pra" ]

-- The recursion gives bare arrays, so that no step allocates a box for its result.
name :: Int -> ShortByteString
name n = SBS (go n)
  where go k | k < 16 = bare (unsafeAt syllables k)
             | otherwise = bare (SBS (go (unsafeShiftR k 4)) <> unsafeAt syllables (k .&. 15))
        bare (SBS bytes) = bytes

hash :: ShortByteString -> Int
hash text = foldl' (\h i -> wrap (h * 31 + fromIntegral (unsafeIndex text i))) 0 [0 .. Short.length text - 1]

file :: ShortByteString -> Doubles -> Bucket -> Bucket
file !key !reading Empty = Entry key reading [] Empty
file key reading (Entry k latest totals rest)
  | k /= key = Entry k latest totals (file key reading rest)
  | size latest < 48 = Entry k (append latest reading) totals rest
  | otherwise = let !full = total latest in Entry k reading (full : totals) rest

digest :: Int -> Bucket -> Int
digest !acc Empty = acc
digest acc (Entry k latest totals rest) =
  digest (mix (mix acc (hash k)) (truncate (foldl' (+) (total latest) totals * 8))) rest

series :: Int -> IO Int
series n = do
  let !count = n `quot` 16 + 1
  buckets <- newArray (0, count - 1) Empty :: IO (IOArray Int Bucket)
  let go :: Int -> Int -> IO ()
      go !i !s0 = when (i <= n) $ do
        let !s1 = next s0
            !s = next s1
            !key = name (s `rem` (1 + s1 `rem` count))
            !slot = hash key `rem` count
        bucket <- unsafeRead buckets slot
        unsafeWrite buckets slot $! file key (singleton (fromIntegral (s .&. 1023) / 8)) bucket
        go (i + 1) s
  go 1 1
  foldM (\ !acc i -> digest acc <$> unsafeRead buckets i) 0 [0 .. count - 1]

-- align

data Ints = Nil | Cons !Int !Ints
data Row = End | Cell Ints !Row

cost :: Ints -> Int
cost Nil = 0
cost (Cons c _) = c

cheaper :: Ints -> Ints -> Ints
cheaper a b = if cost b < cost a then b else a

extend :: Int -> Ints -> Ints
extend penalty path = Cons (cost path + penalty) path

choose :: Ints -> Ints -> Ints -> Ints
choose !diagonal !up !left = extend 1 (cheaper (cheaper diagonal up) left)

letters :: Ints -> Int -> Int -> Ints
letters !acc !n !s = if n == 0 then acc else letters (Cons (unsafeShiftR s 8 .&. 3) acc) (n - 1) (next s)

firstRow :: Ints -> Ints -> Row
firstRow _ Nil = End
firstRow left (Cons _ ys) = let cell = extend 1 left in Cell cell (firstRow cell ys)

nextRow :: Int -> Ints -> Ints -> Ints -> Row -> Row
nextRow !x diagonal left (Cons y ys) (Cell up above)
  | x == y = continue (extend 0 diagonal)
  | otherwise = continue (choose diagonal up left)
  where continue cell = Cell cell (nextRow x up cell ys above)
nextRow _ _ _ _ _ = End

lastCell :: Ints -> Row -> Ints
lastCell cell End = cell
lastCell _ (Cell cell rest) = lastCell cell rest

corner :: Ints -> Ints -> Row -> Ints -> Ints
corner !_ edge !row Nil = lastCell edge row
corner ys edge row (Cons x xs) = let edge' = extend 1 edge in corner ys edge' (nextRow x edge edge' ys row) xs

mixAll :: Int -> Ints -> Int
mixAll !acc Nil = acc
mixAll acc (Cons c rest) = mixAll (mix acc c) rest

align :: Int -> Int
align n = foldl' once 0 [1 .. 8]
  where once acc i = let !xs = letters Nil n i
                         !ys = letters Nil n (i + 100)
                      in mixAll acc (corner ys Nil (firstRow Nil ys) xs)

main :: IO ()
main = do
  [workload, n] <- getArgs
  case lookup workload [("derive", pure . derive), ("graph", graph), ("series", series), ("align", pure . align)] of
    Just run -> run (read n) >>= print
    Nothing -> fail ("unknown workload " ++ workload)
