{ open Parser }

rule token = parse
  | ' ' { token lexbuf }
  | ['0'-'9']+ { NUMBER (int_of_string (Lexing.lexeme lexbuf)) }
  | (['a'-'z']+ as name) ('.' (['0'-'9']* as digits))? '=' { NUMBER (String.length name * 100 + Option.fold ~none:0 ~some:String.length digits) }
  | "(*" { comment lexbuf; token lexbuf }
  | '+' { PLUS } | '*' { TIMES } | '(' { OPEN } | ')' { CLOSE } | ';' { END } | eof { EOF }

and comment = parse "*)" { () } | _ { comment lexbuf }
