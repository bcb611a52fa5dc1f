(* compare, hash and Marshal, which each walk any value. *)
open Show

type t = Leaf | Node of t * int * t | Wide of int * int * int * int * int * int * int * int

let forced x = let l = lazy (Sys.opaque_identity x) in ignore (Lazy.force l); l

let values =
  let r = Obj.repr in
  [ r 0; r 63; r 64; r (-1); r 200; r (-40_000); r (1 lsl 30); r (-1 lsl 30); r max_int; r min_int;
    r ""; r "a"; r "abcde"; r (String.make 32 'x'); r (String.make 300 'y');
    r 0.; r (-0.); r 1.5; r nan; r [||]; r [|1.; nan|]; r [|1.; 2.|]; r (Array.make 300 0.25);
    r (1, "a"); r (1, "b"); r (1, 2, 3); r (Some nan); r [1; 2; 3]; r (List.init 40 string_of_int);
    r (Node (Leaf, 1, Node (Leaf, 2, Leaf))); r (Wide (1, 2, 3, 4, 5, 6, 7, 8)); r (`Tag 1);
    r (Obj.new_block 200 0); r (Obj.with_tag 17 (r (1, 2))); r (forced (fresh "a")); r (forced 1.5);
    r Not_found; r (Failure "why") ]

let boxed = [ [Obj.repr 5l; Obj.repr (-5l); Obj.repr Int32.min_int];
              [Obj.repr 5L; Obj.repr (-5L); Obj.repr Int64.min_int];
              [Obj.repr 5n; Obj.repr (-5n); Obj.repr Nativeint.min_int] ]

let relate a b =
  let bit n t = if t then n else 0 in
  (64 * compare a b) + bit 32 (a = b) + bit 16 (a <> b) + bit 8 (a < b) + bit 4 (a <= b) + bit 2 (a > b) + bit 1 (a >= b)

let () =
  List.iter (fun l -> List.iter (fun a -> ints "order" (List.map (relate a) l)) l) (values :: boxed);
  raises "functions" (fun () -> Some succ = Some pred);
  raises "abstract" (fun () -> Weak.create 1 = Weak.create 1);
  bool "channels" (stdin = stdin && stdin <> Obj.magic stdout && Hashtbl.hash stdin = Hashtbl.hash stdin)

let all = values @ List.concat boxed

let () =
  ints "hash" (List.map Hashtbl.hash all);
  ints "seeded" (List.map (Hashtbl.seeded_hash 12345) all);
  ints "shallow" (List.map (Hashtbl.hash_param 3 4) all);
  ints "deep" (List.map (Hashtbl.hash_param 1000 1000) all)

let () =
  List.iter (fun v ->
      let bytes = Marshal.to_string v [] in
      string "marshal" (if String.length bytes < 60 then bytes else Digest.string bytes);
      int "back" (compare (Marshal.from_string bytes 0) v))
    all;
  let many = Array.init 300 string_of_int in
  let shared = (many, many.(0), many.(299), many) in
  List.iter (fun flags ->
      let bytes = Marshal.to_bytes shared flags in
      let a, first, _, b = (Marshal.from_bytes bytes 0 : string array * string * string * string array) in
      Printf.printf "%s %d %b %b\n" (Digest.to_hex (Digest.bytes bytes)) (Marshal.total_size bytes 0) (a == b) (a.(0) == first))
    [[]; [Marshal.No_sharing]; [Marshal.Compat_32]];
  let rec ring = 1 :: 2 :: ring in
  let copy : int list = Marshal.from_string (Marshal.to_string ring []) 0 in
  bool "cycle" (List.tl (List.tl copy) == copy);
  let exception Mine in
  bool "a copy of an exception is another" (Marshal.from_string (Marshal.to_string Mine []) 0 <> Mine);

  let buffer = Bytes.make 40 '.' in
  int "into a buffer" (Marshal.to_buffer buffer 3 37 "text" []);
  string "from an offset" (Marshal.from_bytes buffer 3);
  raises "overflow" (fun () -> Marshal.to_buffer buffer 0 21 "text" []);
  raises "bad magic" (fun () -> Marshal.from_bytes buffer 0);
  raises "function" (fun () -> Marshal.to_string succ []);
  raises "channel" (fun () -> Marshal.to_string stdin []);
  raises "weak" (fun () -> Marshal.to_string (Weak.create 1) []);
  raises "too wide" (fun () -> Marshal.to_string max_int [Marshal.Compat_32]);

  (* What other machines write. *)
  let message body = "\x84\x95\xA6\xBE\000\000\000" ^ String.make 1 (Char.chr (String.length body))
                     ^ "\000\000\000\000\000\000\000\009\000\000\000\009" ^ body in
  float "big-endian" (Marshal.from_string (message "\x0B\x3F\xF8\000\000\000\000\000\000") 0);
  let big = "\x84\x95\xA6\xBF" ^ String.make 11 '\000' ^ "\001" ^ String.make 16 '\000' ^ "\x47" in
  int "big header" (Marshal.from_string big 0)
