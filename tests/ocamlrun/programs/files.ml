(* Channels and Sys. It runs in an empty directory. *)
open Show

let () =
  let out = open_out_bin "data" in
  output_string out "first line\n";
  output_string out (String.make 70_000 'x' ^ "\n");
  output_binary_int out (-2);
  output_byte out 200;
  output_value out (["a"; "b"], 1.5);
  output_bytes out (Bytes.of_string "no newline");
  let size = pos_out out in
  seek_out out 0;
  output_char out 'F';
  LargeFile.seek_out out 6L;
  ints "out" [size; Int64.to_int (LargeFile.pos_out out); out_channel_length out];
  close_out out;
  close_out out;
  raises "write when closed" (fun () -> output_string out "x");

  let input_channel = open_in_bin "data" in
  line "line" (input_line input_channel);
  int "long line" (String.length (input_line input_channel));
  int "binary" (input_binary_int input_channel);
  int "byte" (input_byte input_channel);
  bool "value" (input_value input_channel = (["a"; "b"], 1.5));
  line "last" (input_line input_channel);
  raises "line at the end" (fun () -> input_line input_channel);
  raises "char at the end" (fun () -> input_char input_channel);
  raises "value at the end" (fun () -> input_value input_channel);
  int "input at the end" (input input_channel (Bytes.create 1) 0 1);
  List.iter (fun at -> seek_in input_channel at; string "seek" (really_input_string input_channel 4); int "at" (pos_in input_channel))
    [6; 0; 70_009];
  raises "not a value" (fun () -> input_value input_channel);
  raises "far before the start" (fun () -> LargeFile.seek_in input_channel Int64.min_int);
  LargeFile.seek_in input_channel 3L;
  line "digest" (Digest.to_hex (Digest.channel input_channel 10) ^ Digest.to_hex (Digest.file "data"));
  raises "digest past the end" (fun () -> Digest.channel input_channel 1_000_000);
  int "length" (Int64.to_int (LargeFile.in_channel_length input_channel));
  close_in input_channel;
  raises "read when closed" (fun () -> input_char input_channel);

  let out = open_out_gen [Open_append; Open_creat] 0o600 "cut" in
  output_string out (String.sub (Marshal.to_string [1; 2; 3] []) 0 22);
  close_out out;
  raises "cut short" (fun () -> input_value (open_in "cut"));
  raises "exclusive" (fun () -> open_out_gen [Open_creat; Open_excl] 0o600 "cut");
  raises "missing" (fun () -> open_in "missing");
  raises "a directory" (fun () -> input_char (open_in "."))

let () =
  Sys.mkdir "folder" 0o700;
  Sys.rename "data" "folder/moved";
  Sys.chdir "folder";
  line "cwd" (Filename.basename (Sys.getcwd ()));
  line "entries" (String.concat " " (Array.to_list (Sys.readdir ".")));
  Sys.chdir "..";
  ints "kinds" (List.map Bool.to_int [Sys.file_exists "data"; Sys.file_exists "cut\000"; Sys.is_directory "folder"; Sys.is_directory "cut"]);
  raises "rmdir" (fun () -> Sys.rmdir "folder");
  raises "rename" (fun () -> Sys.rename "data" "other");
  raises "readdir" (fun () -> Sys.readdir "cut");
  List.iter Sys.remove ["folder/moved"; "cut"];
  Sys.rmdir "folder";
  int "left" (Array.length (Sys.readdir "."))

let () =
  line "arguments" (String.concat "|" (Filename.basename Sys.executable_name :: List.tl (Array.to_list Sys.argv)));
  line "input" (read_line ());
  line "variable" (Sys.getenv "GREETING");
  raises "no variable" (fun () -> Sys.getenv "NO_SUCH_VARIABLE");
  int "command" (Sys.command "exit 3");
  Printf.printf "%s %d %d %d %b %b %b %b\n" Sys.os_type Sys.word_size Sys.int_size Sys.max_string_length
    Sys.unix Sys.win32 Sys.big_endian (Sys.backend_type = Sys.Bytecode);
  bool "time" (Sys.time () >= 0.);
  let draw () = Random.State.bits (Random.State.make_self_init ()) in
  bool "seeds differ" (draw () <> draw () || draw () <> draw ());
  Random.init 1;
  int "random" (Random.int 1_000_000);
  Printexc.record_backtrace true;
  bool "backtraces" (Printexc.backtrace_status ());

  (* Only exit can flush this. *)
  output_string (open_out "unflushed") "kept";
  Gc.full_major ();
  at_exit (fun () -> line "at exit" "ran");
  flush_all ();
  line "flushed" (input_line (open_in "unflushed"));
  exit 7
