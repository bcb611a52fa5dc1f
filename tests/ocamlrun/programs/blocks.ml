(* Lazy, objects and Obj. *)
[@@@alert "-deprecated"]
open Show

let () =
  let runs = ref 0 in
  let l = lazy (incr runs; fresh "value") in
  Gc.minor (); Gc.minor ();
  bool "not yet" (Lazy.is_val l);
  string "forced" (Lazy.force l);
  Gc.minor ();
  string "again" (match l with lazy s -> s);
  int "runs" !runs;
  float "of a float" (Lazy.force (Lazy.from_val 1.5));
  int "of a function" (Lazy.force (Lazy.from_fun (fun () -> 3)));
  let rec loop = lazy (1 + Lazy.force loop) in
  raises "loop" (fun () -> Lazy.force loop)

class counter start = object (self)
  val mutable count = start
  method private bump n = count <- count + n
  method add n = self#bump n; self
  method get = count
  method copy = {< count = count * 2 >}
  method name = "counter"
end

class loud = object (self)
  inherit counter 10 as super
  method! name = String.uppercase_ascii super#name ^ string_of_int self#get
end

let () =
  let a = new counter 1 and b = new loud in
  let c = (a#add 2)#copy and d = Oo.copy b in
  ints "counts" [a#get; c#get; (b#add 5)#get; d#get];
  List.iter (fun o -> line "name" o#name) [(a :> < name : string >); (b :> < name : string >); object method name = "alone" end];
  ints "identities" [Oo.id c - Oo.id a; compare a c; Bool.to_int (a = a); Hashtbl.hash a];
  let find o = (Obj.magic (CamlinternalOO.send (Obj.magic o) (CamlinternalOO.public_method_label "get")) : int) in
  int "by label" (find a)

let () =
  ints "tags" (List.map Obj.tag Obj.[repr 1; repr (1, 2); repr ""; repr 1.; repr [|1.|]; repr 1l; repr succ; repr Exit]);
  ints "new" (List.concat_map (fun (tag, size) -> let b = Obj.new_block tag size in [Obj.tag b; Obj.size b])
                Obj.[0, 0; 3, 2; abstract_tag, 1; string_tag, 2; double_tag, 1; double_array_tag, 3]);
  raises "new custom" (fun () -> Obj.new_block Obj.custom_tag 2);
  int "no floats" (Obj.size (Obj.with_tag Obj.double_array_tag (Obj.repr [||])));
  let shared = fresh "shared" in
  int "reachable" (Obj.reachable_words (Obj.repr [shared; shared; fresh "a longer string"]));
  List.iter (fun n ->
      let a = Array.make n "old" in
      let alias = ref a in
      Gc.minor (); Gc.minor ();
      a.(1) <- fresh "kept";
      a.(n - 1) <- fresh "cut";
      Obj.set_tag (Obj.repr a) 1;
      Obj.truncate (Obj.repr a) 2;
      Gc.full_major ();
      Printf.printf "%d %d %s %b\n" (Obj.tag (Obj.repr !alias)) (Array.length !alias) !alias.(1) (!alias == a))
    [3; 5000; 70_000];
  let reals = Array.make 4 0.5 in
  Obj.truncate (Obj.repr reals) 1;
  int "truncated floats" (Array.length reals);
  raises "grow" (fun () -> Obj.truncate (Obj.repr reals) 2);
  string "dup" (Obj.obj (Obj.dup (Obj.repr "text")))
