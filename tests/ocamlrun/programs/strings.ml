(* Strings, bytes and digests. *)
open Show

let () =
  let b = Bytes.make 20 '.' in
  Bytes.blit_string "hello, world" 0 b 3 12;
  Bytes.blit b 3 b 5 12;
  Bytes.fill b 0 2 '\255';
  Bytes.set b 19 '!';
  Bytes.unsafe_set b 18 (Bytes.unsafe_get b 0);
  string "edited" (Bytes.to_string b);
  ints "characters" [Char.code (Bytes.get b 0); Char.code "abc".[1]; Char.code (String.unsafe_get "\200" 0)];
  Bytes.set_uint16_le b 1 0xABCD;
  Bytes.set_int32_be b 3 (-2l);
  Bytes.set_int64_le b 12 0x0102030405060708L;
  let s = Bytes.to_string b in
  Printf.printf "%x %lx %Lx %x %lx %Lx\n" (Bytes.get_uint16_be b 1) (Bytes.get_int32_le b 2)
    (Bytes.get_int64_le b 11) (String.get_uint16_le s 18) (String.get_int32_le s 16) (String.get_int64_le s 0);
  raises "past the end" (fun () -> s.[20]);
  raises "before the start" (fun () -> Bytes.set b (-1) 'x');
  raises "across the end" (fun () -> Bytes.get_int64_le b 13);
  raises "negative length" (fun () -> Bytes.create (-1));
  ints "sizes" (List.map (fun n -> Obj.size (Obj.repr (Bytes.create n))) [0; 7; 8; 100_000]);

  let words = [""; "a"; "a\000"; "ab"; "b"; "\255"] in
  let marks l = String.concat "" (List.map (fun t -> if t then "t" else "f") l) in
  List.iter (fun (x : string) ->
      string x (String.concat " " (List.map (fun y ->
          let p = Bytes.of_string x and q = Bytes.of_string y in
          Printf.sprintf "%d%d%s" (String.compare x y) (Bytes.compare p q)
            (marks [x = y; x <> y; x < y; x <= y; x > y; x >= y; p = q; p <> q; p < q; p <= q; p > q; p >= q]))
          words)))
    words;

  let buffer = Buffer.create 1 in
  for i = 1 to 300 do Buffer.add_string buffer (String.make i (Char.chr (i land 255))) done;
  List.iter (fun d -> line "digest" (Digest.to_hex d))
    [Digest.string ""; Digest.substring "xabcx" 1 3; Digest.string (Buffer.contents buffer)];
  Scanf.sscanf "12 0.5 word" "%d %f %s" (Format.printf "@[<v 2>%d@,%f@,%s@]@.")
