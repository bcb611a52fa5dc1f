(* Calls, closures, matching, loops and exceptions. *)
open Show

let five a b c d e = ((((((a * 10) + b) * 10) + c) * 10) + d) * 10 + e
let adder a = let b = a * 2 in fun c -> let d = b + c in fun e f -> a + d + e + f
let rec count_down a b c d n = if n = 0 then five a b c d n else count_down b c d a (n - 1)

let () =
  int "full" (five 1 2 3 4 5);
  let one = Sys.opaque_identity (five 1) in
  let three = Sys.opaque_identity (one 2 3) in
  int "partial" (three 4 5 + one 9 8 7 6);
  int "too many" (adder 1 2 3 4);
  int "tail" (count_down 1 2 3 4 100_001)

let group x y =
  let rec a n = if n <= 0 then x else b (n - 1) + 1
  and b n = if n <= 0 then y else c (n - 1) + 10
  and c n = if n <= 0 then x + y else (fun () -> d (n - 1)) () + a 0
  and d n = if n <= 0 then 0 else a (n - 1) + d (n - 2) + b 0 in
  let rec first () = Obj.repr second and second () = Obj.repr first in
  bool "siblings keep their identity" (first () == Obj.repr second && second () == Obj.repr first);
  [a; b; c; d]

let () = ints "group" (List.map (fun f -> f 9) (group 1000 20000))

type node = { value : int; next : node }
type point = { x : float; mutable y : float }
type chain = Stop | First of chain | Second of int * chain

let () =
  let n = Sys.opaque_identity 7 in
  let rec a = { value = n; next = b } and b = { value = n + 1; next = a } in
  bool "cyclic record" (a.next.next == a && a.next.value = 8);
  let rec c = Second (n, d) and d = First c in
  bool "cyclic variant" (match c with Second (7, First again) -> again == c | _ -> false);
  let rec f = let r = ref n in fun k -> if k = 0 then !r else f (k - 1) + 1 in
  int "cyclic function" (f 3);
  let rec g = let rec p k = g (k - 1) + 2 and q k = if k = 0 then n else p k in q in
  int "cyclic member of a group" (g 3);
  let rec p = { x = Stdlib.float n; y = 2.5 } and get = fun () -> p.y in
  p.y <- p.y +. p.x;
  float "cyclic floats" (get ())

type shape = A | B | C | D of int | E of int * int | F of int * int * int | G of int * int * int * int

let measure = function
  | A -> 1 | B -> 2 | C -> 3 | D a -> a | E (a, b) -> a + b | F (a, b, c) -> a + b + c
  | G (a, b, c, d) -> a + b + c + d

let band = function 'a' .. 'z' -> 1 | '0' .. '9' -> 2 | '\200' .. '\255' -> 3 | _ -> 4
let sparse = function -5 -> 1 | 0 -> 2 | 1 | 2 | 3 -> 3 | 100 -> 4 | 1_000_000 -> 5 | _ -> 6

let () =
  let n = Sys.opaque_identity 4 in
  ints "switch" (List.map measure [A; B; C; D n; E (n, 5); F (n, 5, 6); G (n, 5, 6, 7)]);
  ints "ranges" (List.map band ['a'; 'z'; '{'; '5'; '\222'; '\000']);
  ints "sparse" (List.map sparse [min_int; -5; -1; 0; 2; 4; 100; 1_000_000; max_int]);
  let total = ref 0 and shared = ref 0 in
  for i = 10 downto -3 do total := (!total * 3) + i; (fun () -> incr shared) () done;
  while !total > 1000 do total := !total / 7 done;
  ints "loops" [!total; !shared]

exception Carrying of int * string

let () =
  let rec dive n = if n = 0 then raise (Carrying (n, "deep")) else 1 + dive (n - 1) in
  raises "through frames" (fun () -> try dive 1000 with Not_found -> 0);
  raises "finally" (fun () -> Fun.protect ~finally:(fun () -> line "cleanup" "ran") (fun () -> raise_notrace Exit));
  raises "division" (fun () -> 1 / Sys.opaque_identity 0);
  raises "remainder" (fun () -> 1 mod Sys.opaque_identity 0);
  let local () = let exception Local in Local in
  bool "local exceptions differ" (local () <> local ())

module rec Even : sig val test : int -> bool end = struct let test n = n = 0 || Odd.test (n - 1) end
and Odd : sig val test : int -> bool end = struct let test n = n <> 0 && Even.test (n - 1) end

let () = bool "recursive modules" (Even.test 10)
