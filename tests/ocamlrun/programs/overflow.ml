open Show

let rec depth n = if n = 0 then 0 else 1 + depth (n - 1)

let () =
  for _ = 1 to 2 do attempt "deep" string_of_int (fun () -> depth 400_000) done;
  Gc.set { (Gc.get ()) with stack_limit = 4_000_000 };
  attempt "with a higher limit" string_of_int (fun () -> depth 400_000);
  raises "endless" (fun () -> depth (-1));
  raises "vast array" (fun () -> Array.make Sys.max_array_length 0);
  raises "vast string" (fun () -> Bytes.create Sys.max_string_length)
