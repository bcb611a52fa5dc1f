(* int, Int32, Int64 and Nativeint. *)
open Show

let samples = [0; 1; -1; 7; -13; 1 lsl 31; max_int; min_int]
let pairs l = List.concat_map (fun a -> List.map (fun b -> (a, b)) l) l
let table name l f = line name (String.concat " " (List.map f l))

let () =
  List.iter
    (fun (name, f) -> table name (pairs samples) (fun (a, b) -> outcome string_of_int (fun () -> f a b)))
    [ "+", ( + ); "-", ( - ); "*", ( * ); "/", ( / ); "mod", ( mod ); "land", ( land ); "lor", ( lor );
      "lxor", ( lxor ); "compare", Int.compare; "lsl", (fun a b -> a lsl (b land 31));
      "lsr", (fun a b -> a lsr (b land 63)); "asr", (fun a b -> a asr (b land 63));
      "neg", (fun a _ -> -a);
      "order", (fun a b -> List.fold_left (fun n t -> (2 * n) + Bool.to_int t) 0
                   [a < b; a <= b; a > b; a >= b; a = b; not (a <> b); a < 7; a >= 7; a > 7; a <= 7]) ];
  table "formats" samples (fun n -> Printf.sprintf "%d|%+6i|%-5u|%#x|%X|%o|% 08d" n n n n n n n)

let numerals =
  [ "0"; "-0"; "+12"; "1_000_"; "_1"; ""; "-"; "0x"; "0x_1"; "0XfF"; "0b102"; "0o17"; "-0b11"; "0u7"; "1 ";
    "--1"; "2147483647"; "2147483648"; "-2147483648"; "0xFFFFFFFF"; "0x100000000"; "4611686018427387903";
    "4611686018427387904"; "-4611686018427387904"; "0x7FFFFFFFFFFFFFFF"; "0x8000000000000000";
    "9223372036854775808"; "-9223372036854775808"; "0u18446744073709551615"; "18446744073709551616" ]

let () = table "int_of_string" numerals (fun s -> outcome string_of_int (fun () -> int_of_string s))

module type Boxed = sig
  type t
  val min_int : t val max_int : t
  val add : t -> t -> t val sub : t -> t -> t val mul : t -> t -> t val div : t -> t -> t
  val rem : t -> t -> t val logand : t -> t -> t val logor : t -> t -> t val logxor : t -> t -> t
  val neg : t -> t val compare : t -> t -> int
  val shift_left : t -> int -> t val shift_right : t -> int -> t val shift_right_logical : t -> int -> t
  val of_int : int -> t val to_int : t -> int val of_float : float -> t val to_float : t -> float
  val of_string : string -> t val to_string : t -> string
end

let exercise (module B : Boxed) =
  let open B in
  let values = [min_int; max_int; of_int 0; of_int (-1); of_int 1234567] in
  List.iteri
    (fun i f -> table (string_of_int i) (pairs values) (fun (a, b) -> outcome to_string (fun () -> f a b)))
    [ add; sub; mul; div; rem; logand; logor; logxor; (fun a b -> of_int (compare a b)) ];
  table "unary" values (fun a ->
      String.concat ","
        (List.map to_string
           [ neg a; shift_left a 5; shift_right a 5; shift_right_logical a 5; of_int (to_int a);
             of_float (to_float a /. 3.) ]));
  table "of_string" numerals (fun s -> outcome to_string (fun () -> of_string s))

external swap16 : int -> int = "%bswap16"
external swap32 : int32 -> int32 = "%bswap_int32"
external swap64 : int64 -> int64 = "%bswap_int64"
external swap_native : nativeint -> nativeint = "%bswap_native"

let () =
  List.iter exercise [(module Int32 : Boxed); (module Int64); (module Nativeint)];
  let wide = Sys.opaque_identity 0x1234_5678_9ABC_DEF0L in
  let narrow = Int64.to_int32 wide and native = Int64.to_nativeint wide in
  Printf.printf "%lx %lu %Ld %nd %ld %Lx\n" narrow narrow (Int64.of_int32 narrow)
    (Nativeint.of_int32 narrow) (Nativeint.to_int32 native) (Int64.of_nativeint native);
  Printf.printf "%x %lx %Lx %nx\n" (swap16 0x1234) (swap32 narrow) (swap64 wide) (swap_native native);
  Printf.printf "%lx %h %Lx %h\n" (Int32.bits_of_float 0.1) (Int32.float_of_bits narrow)
    (Int64.bits_of_float 0.1) (Int64.float_of_bits wide)
