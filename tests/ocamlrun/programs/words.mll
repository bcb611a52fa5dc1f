(* With no `as` of varying bounds, this uses the engine that keeps no marks. *)
rule count total = parse
  | "ab" | "abcd" { count (total + Lexing.lexeme_end lexbuf) lexbuf }
  | ['a'-'z'] { count (total * 2) lexbuf }
  | eof { total }
