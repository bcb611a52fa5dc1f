open Show

let samples = [0.; -0.; 0.5; -2.5; 1e-310; 123456.789; max_float; infinity; neg_infinity; nan]

(* The sign of a NaN depends on the order of a processor's operands. *)
let text x = if Float.is_nan x then "nan" else Printf.sprintf "%h" x
let table name f = line name (String.concat " " (List.map f samples))

let () =
  List.iteri (fun i f -> table (string_of_int i) (fun x -> text (f x)))
    Float.[ neg; abs; sqrt; cbrt; exp; exp2; expm1; log; log2; log10; log1p; sin; cos; tan; asin; acos;
            atan; sinh; cosh; tanh; asinh; acosh; atanh; erf; erfc; ceil; floor; round; trunc; succ;
            (fun x -> ldexp x 3); (fun x -> fma x 3. 0.1); (fun x -> fst (modf x)); (fun x -> snd (modf x));
            (fun x -> let m, e = frexp x in m +. of_int e) ];
  List.iteri (fun i f -> table (string_of_int i) (fun x -> text (f x 1.5) ^ "," ^ text (f (-3.) x)))
    Float.[ add; sub; mul; div; rem; pow; atan2; hypot; copy_sign ];
  List.iter (fun (y : float) ->
      table "order" (fun x ->
          String.concat "" (List.map (fun b -> if b then "t" else "f") [x = y; x <> y; x < y; x <= y; x > y; x >= y])
          ^ string_of_int (Float.compare x y)))
    [0.; nan];
  table "class" (fun x -> string_of_int (Obj.magic (classify_float x)) ^ string_of_bool (Float.sign_bit x));
  table "formats" (fun x -> Printf.sprintf "%.3f|%12.4e|%+g|%G|%F|%s" x x x x x (string_of_float x));
  table "hex" (fun x -> Printf.sprintf "%.0h|%+.2h|% .20H" x x x);
  ints "to int" (List.map int_of_float [2.9; -2.9; 4e18]);
  List.iter (fun s -> attempt s text (fun () -> float_of_string s))
    ["1"; "-1_0.5e1_0"; "0x1.8p3"; "-0x.8"; "inf"; "nan"; ".5"; "5."; ""; "1e"; "1 "; "x"; "1\0002"; "1e999"]
