open Show

(* A byte at a time, so that the lexer stops and resumes in every state. *)
let trickle text =
  let next = ref 0 in
  Lexing.from_function (fun buffer _ ->
      if !next = String.length text then 0 else (Bytes.set buffer 0 text.[!next]; incr next; 1))

let repeat n s = String.concat "" (List.init n (fun _ -> s))

let () =
  List.iter (fun source ->
      List.iter (fun text ->
          attempt "parse" (String.concat ", ") (fun () -> Parser.lines Lexer.token (source text)))
        [ "1 + 2 * 3; (1 + 2) (* note *) * 3;"; "abc.12= + z=; q.=;"; "1 + + 2 ) 3; 4; ) ; 5;"; "2 * 0; 6;"; "1 +";
          "1 ? 2"; "abc"; repeat 150 "(" ^ "1" ^ repeat 150 ")" ^ ";"; repeat 401 "1;" ];
      int "words" (Words.count 0 (source "ababcabcdx")))
    [(fun text -> Lexing.from_string text); trickle]
