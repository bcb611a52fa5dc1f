exception Described

let () =
  Printexc.register_printer (function Described -> Some "by its own printer" | _ -> None);
  at_exit (fun () -> Show.line "at exit" "ran");
  raise Described
