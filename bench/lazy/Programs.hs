-- The programs of examples/lazy/programs, line for line. Numbers are Integer, as they are there.
{-# LANGUAGE BangPatterns #-}
import Control.Concurrent
import Data.List (foldl')
import Foreign.C.Types
import System.Environment

primes :: [Integer]
primes = 2 : filter isPrime (iterate (+ 2) 3)

isPrime :: Integer -> Bool
isPrime n = hasNoFactor primes
  where
    hasNoFactor (p : ps) = p * p > n || (n `rem` p /= 0 && hasNoFactor ps)

hamming :: [Integer]
hamming = 1 : merge (map (* 2) hamming) (merge (map (* 3) hamming) (map (* 5) hamming))

merge :: [Integer] -> [Integer] -> [Integer]
merge left@(x : xs) right@(y : ys)
  | x < y = x : merge xs right
  | x > y = y : merge left ys
  | otherwise = x : merge xs ys

boards :: Integer -> Integer -> [[Integer]]
boards n 0 = [[]]
boards n rows = [q : board | board <- boards n (rows - 1), q <- [1 .. n], isSafe q 1 board]

isSafe :: Integer -> Integer -> [Integer] -> Bool
isSafe q distance [] = True
isSafe q distance (other : rest) =
  q /= other && q /= other + distance && q /= other - distance && isSafe q (distance + 1) rest

digits :: Integer -> Integer -> Integer -> Integer -> [Integer]
digits !a !b !c !k
  | low == (3 * a + b) `div` c = low : digits (10 * a) (10 * (b - low * c)) c k
  | otherwise = digits a ((a + b) * k) (c * k) (k + 1)
  where
    low = (a + b) `div` c

split :: (a -> Bool) -> [a] -> ([a], [a])
split p [] = ([], [])
split p (x : xs)
  | p x = ([], xs)
  | otherwise = let (front, back) = split p xs in (x : front, back)

total :: Integer -> Integer
total n = foldl' (+) 0 (front ++ 0 : back)
  where
    (front, back) = split (== n) [1 .. n + 10]

-- A safe call, since ours too lets other threads collect. An MVar stands for a channel, though its
-- sender does not wait for the receiver.
foreign import ccall safe "labs" labs :: CLong -> IO CLong

node :: Integer -> MVar Integer -> MVar Integer -> IO ()
node number input output = do
  token <- takeMVar input
  next <- labs (fromInteger (-token - number))
  putMVar output $! toInteger next
  node number input output

chain :: Integer -> MVar Integer -> IO (MVar Integer)
chain 0 input = return input
chain number input = do
  output <- newEmptyMVar
  forkIO (node number input output)
  chain (number - 1) output

circulate :: Integer -> Integer -> MVar Integer -> MVar Integer -> IO Integer
circulate 0 token _ _ = return token
circulate left token first last = do
  putMVar first token
  next <- takeMVar last
  circulate (left - 1) next first last

main :: IO ()
main = do
  [name, size] <- getArgs
  let n = read size
  case name of
    "primes" -> print (primes !! (fromInteger n - 1))
    "hamming" -> print (hamming !! (fromInteger n - 1))
    "queens" -> print (length (boards n n))
    "e" -> putStrLn (map (toEnum . fromInteger . (+ 48)) (take (fromInteger n) (digits 1 0 1 1)))
    "leak" -> print (total n)
    "ring" -> do
      first <- newEmptyMVar
      last <- chain n first
      print =<< circulate 100 0 first last
