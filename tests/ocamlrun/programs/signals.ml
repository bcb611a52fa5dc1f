open Show

let send name = ignore (Sys.command ("kill -" ^ name ^ " $PPID"))
let describe = function Sys.Signal_default -> "default" | Signal_ignore -> "ignore" | Signal_handle _ -> "handle"

let () =
  let seen = ref [] in
  let note signal = seen := fresh (string_of_int signal) :: !seen; Gc.minor () in
  line "at first" (describe (Sys.signal Sys.sigusr1 (Signal_handle note)));
  let local = fresh "the interrupted frame" in
  send "USR1";
  while !seen = [] do () done;
  line local (String.concat " " !seen);

  line "then" (describe (Sys.signal Sys.sigusr1 Signal_ignore));
  send "USR1";
  line "at last" (describe (Sys.signal Sys.sigusr1 Signal_default));

  (* It removes itself, and then raises. *)
  Sys.set_signal Sys.sigusr2 (Signal_handle (fun signal -> Sys.set_signal signal Signal_ignore; raise Exit));
  let rec spin () = spin () in
  raises "out of a loop of calls" (fun () -> send "USR2"; spin ());

  raises "uncatchable" (fun () -> Sys.set_signal Sys.sigkill (Signal_handle ignore));
  raises "unknown" (fun () -> Sys.set_signal 1000 Signal_ignore)
