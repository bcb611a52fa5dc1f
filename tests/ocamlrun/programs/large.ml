(* Structures that are too deep for the native stack, and too large for the nursery. *)
open Show

type tree = Tip | Fork of tree * int

let rec leaning n t = if n = 0 then t else leaning (n - 1) (Fork (t, n))
let rec height n = function Tip -> n | Fork (t, _) -> height (n + 1) t

let () =
  let tree = leaning 100_000 Tip in
  let bytes = Marshal.to_string (tree, Array.init 70_000 string_of_int, tree) [] in
  line "digest" (Digest.to_hex (Digest.string bytes));
  let first, array, second = (Marshal.from_string bytes 0 : tree * string array * tree) in
  ints "copy" [height 0 first; compare first tree; Bool.to_int (first == second); int_of_string array.(69_999)];
  let rec cycle = Fork (cycle, 0) in
  raises "a cycle" (fun () -> cycle = cycle);
  let table = Hashtbl.create 1 in
  for i = 1 to 50_000 do Hashtbl.replace table (i * 7 mod 20_011) [i] done;
  int "table" (Hashtbl.fold (fun k v sum -> ((sum * 31) + k + List.hd v) land 0xFFFFFF) table 0)
