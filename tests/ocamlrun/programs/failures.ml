(* Each argument picks a way to fail. This links neither Printexc nor Show. *)

external create_big_array : int -> int -> int array -> unit = "caml_ba_create"

exception Detailed of int * string * float

let rec hoard list = hoard (Array.make 10 0 :: list)

let () =
  print_string "before\n";
  match Sys.argv.(1) with
  | "constant" -> raise Not_found
  | "arguments" -> raise (Detailed (1, "two", 3.))
  | "assertion" -> assert false
  | "primitive" -> (try create_big_array 0 0 [|1|] with _ -> ())
  | "memory" -> for _ = 1 to 2 do try hoard [] with Out_of_memory -> print_string "recovered\n" done; hoard []
  | "read" -> (Sys.catch_break true; try flush stdout; ignore (read_line ()) with Sys.Break -> print_string "broken\n")
  | "unmarshal" ->
    set_binary_mode_in stdin true;
    (try while true do
         try ignore (input_value stdin); print_string "read\n" with Failure why -> print_endline why
       done with End_of_file -> ())
  | _ -> ()
