open Show

let exercise name make to_string =
  let show what a = line (name ^ " " ^ what) (String.concat " " (List.map to_string (Array.to_list a))) in
  let a = Array.init 6 make in
  show "literal" [|make 1; make 2|];
  show "sub" (Array.sub a 1 3);
  show "append" (Array.append a (Array.make 2 (make 9)));
  show "concat" (Array.concat [[||]; a; [||]; Array.copy a]);
  Array.blit a 0 a 2 4;
  show "blit up" a;
  Array.blit a 1 a 0 5;
  Array.fill a 4 2 (make 8);
  a.(0) <- Array.unsafe_get a 3;
  show "blit down" a;
  int "tag" (Obj.tag (Obj.repr a));
  bool "one empty array" (Array.sub a 0 0 == Array.make 0 (make 0));
  raises "get" (fun () -> a.(6));
  raises "set" (fun () -> a.(-1) <- make 0)

let () =
  exercise "ints" Fun.id string_of_int;
  exercise "strings" string_of_int Fun.id;
  exercise "floats" float_of_int string_of_float;
  raises "negative" (fun () -> Array.make (-1) 0);
  raises "typed get" (fun () -> [|1; 2|].(Sys.opaque_identity 2));
  raises "typed set" (fun () -> [|"a"|].(Sys.opaque_identity 1) <- "b");
  raises "empty floats" (fun () -> (Sys.opaque_identity [||] : float array).(0));

  let f = Float.Array.init 5 float_of_int and g = Array.create_float 2 in
  Float.Array.blit f 0 f 1 4;
  g.(1) <- Float.Array.get f 4;
  float "unboxed" (g.(1) +. Float.Array.fold_left ( +. ) 0. (Float.Array.append f f));
  raises "unboxed get" (fun () -> Float.Array.get f 5)

(* Either side of the size from which a block keeps its own length. *)
let () =
  List.iter (fun n ->
      let a = Array.make n [] in
      Gc.minor (); Gc.minor ();
      a.(0) <- [n];
      Array.unsafe_set a (n - 1) [n + 1];
      let longer = Array.append a [|[7]|] in
      let shorter = Array.sub longer 1 (n - 1) in
      Array.blit longer (n - 1) a 1 2;
      Gc.minor ();
      ints "long" (List.map Array.length [a; longer; shorter]
                   @ a.(0) @ a.(1) @ a.(2) @ longer.(n) @ shorter.(n - 2) @ (Array.copy a).(n - 1));
      raises "long get" (fun () -> a.(n)))
    [65_533; 65_534; 65_535; 65_536]
