(* What the other programs print with. *)

let line name text = print_string name; print_string ": "; print_endline text
let int name n = line name (string_of_int n)
let bool name b = line name (string_of_bool b)
let float name x = line name (Printf.sprintf "%h" x)
let string name s = line name (String.escaped s)
let ints name l = line name (String.concat " " (List.map string_of_int l))

let outcome to_string f = try to_string (f ()) with e -> Printexc.to_string e
let attempt name to_string f = line name (outcome to_string f)
let raises name f = attempt name (fun _ -> "no exception") f

(* A copy that the compiler cannot make a constant of. *)
let fresh s = Bytes.to_string (Bytes.of_string s)
