(* The reference workloads in OCaml, which defines them. Usage: workloads NAME SIZE *)

let next s = s * 48271 mod 2147483647
let mix acc x = (acc * 31 + x) mod 1000000007

let rec range_onto acc lo hi = if hi < lo then acc else range_onto (hi :: acc) lo (hi - 1)
let rec rev_add k acc = function [] -> acc | x :: xs -> rev_add k ((x + k) :: acc) xs
let rec sum acc = function [] -> acc | x :: xs -> sum (acc + x) xs

let lists n =
  let acc = ref 0 in
  for i = 1 to n do acc := mix !acc (sum 0 (rev_add i [] (range_onto [] 1 200))) done;
  !acc

type tree = Tip | Fork of tree * tree

let rec make d = if d < 0 then Tip else let l = make (d - 1) in Fork (l, make (d - 1))
let rec count = function Tip -> 0 | Fork (l, r) -> 1 + count l + count r

let trees n =
  let acc = ref (count (make (n + 1))) in
  let kept = make n in
  let d = ref 4 in
  while !d <= n do
    for _ = 1 to 1 lsl (n - !d + 4) do acc := mix !acc (count (make !d)) done;
    d := !d + 4
  done;
  mix !acc (count kept)

type map = E | R of map * int * map | B of map * int * map

let left l k r = match l with
  | R (R (a, x, b), y, c) | R (a, x, R (b, y, c)) -> R (B (a, x, b), y, B (c, k, r))
  | _ -> B (l, k, r)
let right l k r = match r with
  | R (R (b, y, c), z, d) | R (b, y, R (c, z, d)) -> R (B (l, k, b), y, B (c, z, d))
  | _ -> B (l, k, r)
let rec ins x = function
  | E -> R (E, x, E)
  | R (l, k, r) as t -> if x < k then R (ins x l, k, r) else if x > k then R (l, k, ins x r) else t
  | B (l, k, r) as t -> if x < k then left (ins x l) k r else if x > k then right l k (ins x r) else t
let insert x t = match ins x t with R (l, k, r) -> B (l, k, r) | t -> t
let rec fold acc = function E -> acc | R (l, k, r) | B (l, k, r) -> fold (mix (fold acc l) k) r

let map n =
  let rec go i s t = if i = 0 then t else let s = next s in go (i - 1) s (insert s t) in
  fold 0 (go n 1 E)

let table n =
  let slots = Array.make 1000000 [] in
  let s = ref 1 in
  for i = 1 to n do
    s := next !s;
    slots.(!s mod 1000000) <- range_onto [] i (i + 3)
  done;
  Array.fold_left (fun acc l -> mix acc (sum 0 l)) 0 slots

let queue n =
  let rec go i front back acc =
    if i > n then acc
    else
      let back = range_onto [] i (i + 3) :: back in
      if i <= 500000 then go (i + 1) front back acc
      else match front with
        | x :: front -> go (i + 1) front back (mix acc (sum 0 x))
        | [] -> (match List.rev back with
            | x :: front -> go (i + 1) front [] (mix acc (sum 0 x))
            | [] -> assert false)
  in
  go 1 [] [] 0

type stream = Cons of int * stream Lazy.t

let rec from i = Cons (i, lazy (from (i + 1)))
let rec strike p (Cons (x, xs)) =
  if x mod p = 0 then strike p (Lazy.force xs) else Cons (x, lazy (strike p (Lazy.force xs)))
let rec primes (Cons (p, xs)) = Cons (p, lazy (primes (strike p (Lazy.force xs))))

let sieve n =
  let rec nth i (Cons (x, xs)) = if i = 1 then x else nth (i - 1) (Lazy.force xs) in
  nth n (primes (from 2))

let rec add k = function [] -> [] | x :: xs -> let ys = add k xs in (x + k) :: ys

let deep n =
  let rec go i l = if i > 20 then l else go (i + 1) (add i l) in
  mix 0 (sum 0 (go 1 (range_onto [] 1 n)))

let () =
  let run = List.assoc Sys.argv.(1)
      [ "lists", lists; "trees", trees; "map", map; "table", table;
        "queue", queue; "sieve", sieve; "deep", deep ] in
  Printf.printf "%d\n" (run (int_of_string Sys.argv.(2)))
