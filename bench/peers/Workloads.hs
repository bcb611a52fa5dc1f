{-# LANGUAGE BangPatterns #-}
{-# OPTIONS_GHC -fno-cse -fno-full-laziness #-}
-- The reference workloads in Haskell. workloads.ml defines them. Usage: workloads NAME SIZE
module Main (main) where

import Control.Monad (foldM)
import Data.Array.Base (unsafeRead, unsafeWrite)
import Data.Array.IO (IOArray, newArray)
import Data.List (foldl')
import System.Environment (getArgs)

next :: Int -> Int
next s = s * 48271 `rem` 2147483647

mix :: Int -> Int -> Int
mix acc x = (acc * 31 + x) `rem` 1000000007

data Ints = Nil | Cons !Int !Ints

rangeOnto :: Ints -> Int -> Int -> Ints
rangeOnto !acc !lo !hi = if hi < lo then acc else rangeOnto (Cons hi acc) lo (hi - 1)

revAdd :: Int -> Ints -> Ints -> Ints
revAdd !_ !acc Nil = acc
revAdd k acc (Cons x xs) = revAdd k (Cons (x + k) acc) xs

total :: Int -> Ints -> Int
total !acc Nil = acc
total acc (Cons x xs) = total (acc + x) xs

lists :: Int -> Int
lists n = foldl' (\acc i -> mix acc (total 0 (revAdd i Nil (rangeOnto Nil 1 200)))) 0 [1 .. n]

data Tree = Tip | Fork !Tree !Tree

make :: Int -> Tree
make d = if d < 0 then Tip else Fork (make (d - 1)) (make (d - 1))

count :: Tree -> Int
count Tip = 0
count (Fork l r) = 1 + count l + count r

trees :: Int -> Int
trees n =
  let !first = count (make (n + 1))
      !kept = first `seq` make n
      atDepth acc d = foldl' (\a _ -> mix a (count (make d))) acc [1 .. (2 :: Int) ^ (n - d + 4)]
      !churned = kept `seq` foldl' atDepth first [4, 8 .. n]
   in mix churned (countAfter churned kept)

-- Takes the running result so that the long-lived tree cannot be counted, and dropped, early.
{-# NOINLINE countAfter #-}
countAfter :: Int -> Tree -> Int
countAfter acc t = if acc < 0 then 0 else count t

data Map = E | R !Map !Int !Map | B !Map !Int !Map

left, right :: Map -> Int -> Map -> Map
left (R (R a x b) y c) k r = R (B a x b) y (B c k r)
left (R a x (R b y c)) k r = R (B a x b) y (B c k r)
left l k r = B l k r
right l k (R (R b y c) z d) = R (B l k b) y (B c z d)
right l k (R b y (R c z d)) = R (B l k b) y (B c z d)
right l k r = B l k r

ins, insert :: Int -> Map -> Map
ins !x E = R E x E
ins x t@(R l k r) | x < k = R (ins x l) k r | x > k = R l k (ins x r) | otherwise = t
ins x t@(B l k r) | x < k = left (ins x l) k r | x > k = right l k (ins x r) | otherwise = t
insert x t = case ins x t of R l k r -> B l k r; t' -> t'

fold :: Int -> Map -> Int
fold !acc E = acc
fold acc (R l k r) = fold (mix (fold acc l) k) r
fold acc (B l k r) = fold (mix (fold acc l) k) r

mapOf :: Int -> Int
mapOf n = fold 0 (go n 1 E)
  where go !i !s !t = if i == 0 then t else go (i - 1) (next s) (insert (next s) t)

table :: Int -> IO Int
table n = do
  slots <- newArray (0, 999999) Nil :: IO (IOArray Int Ints)
  let go :: Int -> Int -> IO ()
      go !i !s
        | i > n = pure ()
        | otherwise = do
            unsafeWrite slots (next s `rem` 1000000) $! rangeOnto Nil i (i + 3)
            go (i + 1) (next s)
  go 1 1
  foldM (\ !acc i -> mix acc . total 0 <$> unsafeRead slots i) 0 [0 .. 999999]

queue :: Int -> Int
queue n = go 1 [] [] 0
  where
    go !i front back !acc
      | i > n = acc
      | otherwise =
          let !item = rangeOnto Nil i (i + 3)
              back' = item : back
           in if i <= 500000 then go (i + 1) front back' acc
              else case front of
                x : rest -> go (i + 1) rest back' (mix acc (total 0 x))
                [] -> case reverse back' of
                  x : rest -> go (i + 1) rest [] (mix acc (total 0 x))
                  [] -> error "empty queue"

data Stream = Stream !Int Stream

sieve :: Int -> Int
sieve n = nth n (primes (from 2))
  where
    from !i = Stream i (from (i + 1))
    strike !p (Stream x xs) = if x `rem` p == 0 then strike p xs else Stream x (strike p xs)
    primes (Stream p xs) = Stream p (primes (strike p xs))
    nth !i (Stream x xs) = if i == 1 then x else nth (i - 1) xs

add :: Int -> Ints -> Ints
add !_ Nil = Nil
add k (Cons x xs) = Cons (x + k) (add k xs)

deep :: Int -> Int
deep n = mix 0 (total 0 (foldl' (flip add) (rangeOnto Nil 1 n) [1 .. 20]))

main :: IO ()
main = do
  [name, size] <- getArgs
  let n = read size
      pureWorkloads =
        [("lists", lists), ("trees", trees), ("map", mapOf), ("queue", queue), ("sieve", sieve), ("deep", deep)]
  case lookup name pureWorkloads of
    Just run -> print (run n)
    Nothing | name == "table" -> table n >>= print
            | otherwise -> fail ("unknown workload " ++ name)
