(* The held-out workloads in OCaml, which defines them. Usage: held_out NAME SIZE *)

let next s = s * 48271 mod 2147483647
let mix acc x = (acc * 31 + x) mod 1000000007
let wrap x = x land 0xfffffff

(* derive: the fourth derivatives of random polynomials. One in sixteen is kept. *)

type expr = Zero | One | X | Num of int | Add of expr * expr | Mul of expr * expr | Pow of expr * int

let add a b = match a, b with Zero, e | e, Zero -> e | _ -> Add (a, b)
let mul a b = match a, b with Zero, _ | _, Zero -> Zero | One, e | e, One -> e | _ -> Mul (a, b)
let pow a k = if k = 1 then a else Pow (a, k)

let rec generate depth s =
  let choice = (s lsr 4) land 7 in
  if depth = 0 then (if choice < 6 then X else Num (2 + s land 7))
  else
    let a = generate (depth - 1) (next s) in
    if choice = 0 then Pow (a, 2 + s land 3)
    else
      let b = generate (depth - 1) (next (s lsr 1 + 1)) in
      if choice < 5 then Add (a, b) else Mul (a, b)

let rec derivative = function
  | Zero | One | Num _ -> Zero
  | X -> One
  | Add (a, b) -> let a' = derivative a in add a' (derivative b)
  | Mul (a, b) -> let l = mul (derivative a) b in add l (mul a (derivative b))
  | Pow (a, k) -> let c = Num k in let outer = mul c (pow a (k - 1)) in mul outer (derivative a)

let rec power x k = if k = 1 then x else wrap (x * power x (k - 1))
let rec eval x = function
  | Zero -> 0
  | One -> 1
  | X -> x
  | Num k -> k
  | Add (a, b) -> wrap (eval x a + eval x b)
  | Mul (a, b) -> wrap (eval x a * eval x b)
  | Pow (a, k) -> power (eval x a) k

let derive n =
  let rec go i s kept acc =
    if i > n then List.fold_left (fun acc e -> mix acc (eval 5 e)) acc kept
    else
      let e = derivative (derivative (derivative (derivative (generate 5 s)))) in
      let acc = mix acc (eval 3 e) in
      go (i + 1) (next (next (next s))) (if i land 15 = 0 then e :: kept else kept) acc
  in
  go 1 1 [] 0

(* graph: vertices join and leave an undirected graph. One that has left has no edges, and stays
   in its neighbours' lists until they next change. *)

type vertex = { id : int; edges : vertex list ref }

let rec present = function
  | [] -> []
  | v :: rest -> (match !(v.edges) with [] -> present rest | _ -> v :: present rest)
let rec ids acc = function [] -> acc | v :: rest -> ids (acc + v.id) rest

let graph n =
  let count = n / 4 + 1 in
  let vertices = Array.make count { id = 0; edges = ref [] } in
  let s = ref 1 and acc = ref 0 in
  let pick below = s := next !s; !s mod below in
  for i = 1 to n do
    let slot = if i < count then i else pick count in
    if i >= count then vertices.(slot).edges := [];
    let v = { id = i; edges = ref [] } in
    vertices.(slot) <- v;
    for _ = 1 to 2 do
      let u = vertices.(pick (if i < count then i else count)) in
      v.edges := u :: !(v.edges);
      u.edges := v :: present !(u.edges);
      acc := mix !acc (ids 0 !(u.edges))
    done
  done;
  Array.fold_left (fun acc v -> mix acc (ids 0 !(v.edges))) !acc vertices

(* series: readings filed by name in a hash table. Each name has an array of its latest readings,
   and a list of the totals of its full arrays. Readings are eighths, so every sum is exact. *)

type bucket = Empty | Entry of string * float array * float list * bucket

let syllables =
  [| "a"; "be"; "cor"; "dune"; "el"; "fjord"; "gi"; "hal";
     "isle"; "jo"; "kestrel"; "lu"; "mar"; "north"; "o"; "pra" |]

let rec name k = if k < 16 then syllables.(k) else name (k lsr 4) ^ syllables.(k land 15)

let hash text =
  let h = ref 0 in
  for i = 0 to String.length text - 1 do h := wrap (!h * 31 + Char.code text.[i]) done;
  !h

let total (readings : float array) =
  let sum = ref 0. in
  for i = 0 to Array.length readings - 1 do sum := !sum +. readings.(i) done;
  !sum

let rec file key reading = function
  | Empty -> Entry (key, reading, [], Empty)
  | Entry (k, latest, totals, rest) ->
    if not (String.equal k key) then Entry (k, latest, totals, file key reading rest)
    else if Array.length latest < 48 then Entry (k, Array.append latest reading, totals, rest)
    else Entry (k, reading, total latest :: totals, rest)

let rec digest acc = function
  | Empty -> acc
  | Entry (k, latest, totals, rest) ->
    let sum = List.fold_left ( +. ) (total latest) totals in
    digest (mix (mix acc (hash k)) (int_of_float (sum *. 8.))) rest

let series n =
  let count = n / 16 + 1 in
  let buckets = Array.make count Empty in
  let s = ref 1 in
  for _ = 1 to n do
    let below = 1 + next !s mod count in
    s := next (next !s);
    let key = name (!s mod below) in
    let slot = hash key mod count in
    buckets.(slot) <- file key [| float_of_int (!s land 1023) /. 8. |] buckets.(slot)
  done;
  Array.fold_left digest 0 buckets

(* align: edit distance, as a table of thunks of which only the last is demanded. A cell's value
   is the list of the costs along its best path. *)

let cost = function [] -> 0 | c :: _ -> c
let cheaper a b = if cost b < cost a then b else a
let extend penalty cell = lazy (let path = Lazy.force cell in (cost path + penalty) :: path)
let choose diagonal up left = lazy (
  let best = Lazy.force diagonal in
  let best = cheaper best (Lazy.force up) in
  let best = cheaper best (Lazy.force left) in
  (cost best + 1) :: best)

let rec letters acc n s = if n = 0 then acc else letters ((s lsr 8) land 3 :: acc) (n - 1) (next s)

let rec first_row left = function
  | [] -> []
  | _ :: ys -> let cell = extend 1 left in cell :: first_row cell ys

let rec next_row (x : int) diagonal left ys above = match ys, above with
  | y :: ys, up :: above ->
    let cell = if x = y then extend 0 diagonal else choose diagonal up left in
    cell :: next_row x up cell ys above
  | _ -> []

let rec last cell = function [] -> cell | cell :: rest -> last cell rest

let rec corner ys edge row = function
  | [] -> last edge row
  | x :: xs -> let edge' = extend 1 edge in corner ys edge' (next_row x edge edge' ys row) xs

let align n =
  let acc = ref 0 and origin = Lazy.from_val [] in
  for round = 1 to 8 do
    let xs = letters [] n round in
    let ys = letters [] n (round + 100) in
    acc := List.fold_left mix !acc (Lazy.force (corner ys origin (first_row origin ys) xs))
  done;
  !acc

let () =
  let run = List.assoc Sys.argv.(1)
      [ "derive", derive; "graph", graph; "series", series; "align", align ] in
  Printf.printf "%d\n" (run (int_of_string Sys.argv.(2)))
