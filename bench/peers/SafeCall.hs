-- The cost of a round trip through one of GHC's safe foreign calls.
import Control.Monad (replicateM_)
import Foreign.C.Types (CInt (..))
import GHC.Clock (getMonotonicTimeNSec)
import Text.Printf (printf)

foreign import ccall safe "abs" safeAbs :: CInt -> IO CInt

main :: IO ()
main = do
  let calls = 10000000
  start <- getMonotonicTimeNSec
  replicateM_ calls (safeAbs 1)
  end <- getMonotonicTimeNSec
  printf "GHC's safe call  %.1f ns\n" (fromIntegral (end - start) / fromIntegral calls :: Double)
