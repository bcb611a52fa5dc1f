%token <int> NUMBER
%token PLUS TIMES OPEN CLOSE END EOF
%right PLUS
%left TIMES
%start lines
%type <string list> lines
%%
lines: EOF { [] } | line lines { $1 :: $2 };
line:
  | nothing sum END { Printf.sprintf "%d at %d-%d after %d" $2 (rhs_start 2) (symbol_end ()) $1 }
  | error END { "error" };
nothing: { symbol_start () };
sum:
  | NUMBER { $1 }
  | sum PLUS sum { $1 + $3 }
  | sum TIMES sum { if $3 = 0 then raise Parse_error else $1 * $3 }
  | OPEN sum CLOSE { $2 };
