(* Weak arrays, ephemerons, finalisers and Gc. *)
open Show

let option name = function Some s -> line name s | None -> line name "none"

let () =
  let w = Weak.create 4 and kept = fresh "kept" in
  Weak.set w 0 (Some kept);
  Weak.set w 1 (Some (fresh "dropped"));
  Weak.set w 2 (Some kept);
  Weak.set w 2 None;
  Gc.full_major ();
  for i = 0 to Weak.length w - 1 do option "slot" (Weak.get w i); bool "check" (Weak.check w i) done;
  Weak.blit w 0 w 1 3;
  bool "same" (Option.get (Weak.get w 1) == kept);
  bool "copy" (match Weak.get_copy w 1 with Some s -> s = kept && s != kept | None -> false);
  let numbers = Weak.create 1 in
  Weak.set numbers 0 (Some 0);
  Gc.full_major ();
  bool "an integer never dies" (Weak.get numbers 0 = Some 0)

let () =
  let open Ephemeron.K2 in
  let e = create () and other = create () and first = ref (fresh "first") and second = ref (fresh "second") in
  let report name = Gc.full_major (); option name (get_data e); ints "set" (List.map Bool.to_int [check_key1 e; check_key2 e; check_data e]) in
  report "empty";
  set_data e (fresh "data");
  report "no keys";
  set_key1 e !first;
  set_key2 e (fresh "replaced");
  set_key2 e !second;
  report "both keys";
  blit_key1 e other;
  blit_data e other;
  option "copy" (get_data_copy other);
  option "key copy" (get_key1_copy other);
  second := "";
  report "one has died";
  unset_key2 e;
  report "the data stays dead";
  option "the other" (get_data other);
  unset_data other;
  option "unset" (get_data other);
  ignore (Sys.opaque_identity (first, second))

let () =
  let open Ephemeron.K1 in
  let e = create () in
  (fun () -> let key = fresh "key" in set_key e key; set_data e [key]) ();
  Gc.full_major ();
  bool "data does not keep its own key" (check_key e)

let () =
  let held = ref (List.map fresh ["a"; "b"; "c"]) and saved = ref "" in
  List.iter (Gc.finalise (fun s -> line "finalised" s; saved := s)) !held;
  Gc.full_major ();
  line "held" "still";
  held := [];
  Gc.full_major ();
  line "resurrected" !saved;
  Gc.finalise_last (fun () -> line "last" "ran") (fresh "d");
  Gc.compact ();
  raises "from a finaliser" (fun () -> Gc.finalise (fun _ -> raise Exit) (fresh "e"); Gc.full_major ());
  raises "of an integer" (fun () -> Gc.finalise ignore 1);

  let inner = ref (fresh "inner") in
  Gc.finalise (line "nested") !inner;
  Gc.finalise (fun _ ->
      inner := ""; Gc.full_major (); line "outer" "holds the others up";
      Gc.finalise_release (); Gc.full_major (); line "outer" "has released them")
    (fresh "outer");
  Gc.full_major ();

  let has_run = ref false in
  while not !has_run do Gc.finalise (fun _ -> has_run := true) (Bytes.create 10_000) done;
  line "finalised" "with no call of Gc"

let () =
  let before = Gc.quick_stat () and words = Gc.minor_words () and bytes = Gc.allocated_bytes () in
  let list = List.init 100 Fun.id in
  Gc.minor (); ignore (Gc.major_slice 0); Gc.major ();
  let after = Gc.stat () in
  let count (s : Gc.stat) = s.minor_collections + s.major_collections in
  bool "counts" (count after >= count before + 2 && after.major_collections > before.major_collections);
  bool "words" (Gc.minor_words () -. words >= 300. && Gc.allocated_bytes () -. bytes >= 2400. && after.live_words >= 3 * List.length list);
  Gc.set { (Gc.get ()) with space_overhead = 200 };
  ints "control" [(Gc.get ()).space_overhead; (Gc.get ()).stack_limit]
