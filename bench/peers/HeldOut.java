// The held-out workloads in Java. held_out.ml defines them. Usage: HeldOut NAME SIZE
import java.util.Arrays;

public final class HeldOut {
  static int next(int s) { return (int) (s * 48271L % 2147483647); }
  static long mix(long acc, long x) { return (acc * 31 + x) % 1000000007; }
  static int wrap(int x) { return x & 0xfffffff; }

  sealed interface Expr {}
  enum Atom implements Expr { ZERO, ONE, X }
  record Num(int k) implements Expr {}
  record Add(Expr a, Expr b) implements Expr {}
  record Mul(Expr a, Expr b) implements Expr {}
  record Pow(Expr a, int k) implements Expr {}
  record Exprs(Expr head, Exprs tail) {}

  static Expr add(Expr a, Expr b) { return a == Atom.ZERO ? b : b == Atom.ZERO ? a : new Add(a, b); }
  static Expr mul(Expr a, Expr b) {
    if (a == Atom.ZERO || b == Atom.ZERO) return Atom.ZERO;
    return a == Atom.ONE ? b : b == Atom.ONE ? a : new Mul(a, b);
  }
  static Expr pow(Expr a, int k) { return k == 1 ? a : new Pow(a, k); }
  static Expr generate(int depth, int s) {
    int choice = s >> 4 & 7;
    if (depth == 0) return choice < 6 ? Atom.X : new Num(2 + (s & 7));
    Expr a = generate(depth - 1, next(s));
    if (choice == 0) return new Pow(a, 2 + (s & 3));
    Expr b = generate(depth - 1, next((s >> 1) + 1));
    return choice < 5 ? new Add(a, b) : new Mul(a, b);
  }
  static Expr derivative(Expr e) {
    if (e instanceof Add s) return add(derivative(s.a), derivative(s.b));
    if (e instanceof Mul p) return add(mul(derivative(p.a), p.b), mul(p.a, derivative(p.b)));
    if (e instanceof Pow p) return mul(mul(new Num(p.k), pow(p.a, p.k - 1)), derivative(p.a));
    return e == Atom.X ? Atom.ONE : Atom.ZERO;
  }
  static int power(int x, int k) { return k == 1 ? x : wrap(x * power(x, k - 1)); }
  static int eval(int x, Expr e) {
    if (e instanceof Add s) return wrap(eval(x, s.a) + eval(x, s.b));
    if (e instanceof Mul p) return wrap(eval(x, p.a) * eval(x, p.b));
    if (e instanceof Pow p) return power(eval(x, p.a), p.k);
    if (e instanceof Num n) return n.k;
    return e == Atom.X ? x : e == Atom.ONE ? 1 : 0;
  }
  static long derive(int n) {
    Exprs kept = null;
    long acc = 0;
    for (int i = 1, s = 1; i <= n; i++, s = next(next(next(s)))) {
      Expr e = derivative(derivative(derivative(derivative(generate(5, s)))));
      acc = mix(acc, eval(3, e));
      if ((i & 15) == 0) kept = new Exprs(e, kept);
    }
    for (; kept != null; kept = kept.tail) acc = mix(acc, eval(5, kept.head));
    return acc;
  }

  static final class Cell { Edges value; }
  record Vertex(int id, Cell edges) {}
  record Edges(Vertex head, Edges tail) {}

  static Edges present(Edges l) {
    while (l != null && l.head.edges.value == null) l = l.tail;
    if (l == null) return null;
    Edges rest = present(l.tail);
    return new Edges(l.head, rest);
  }
  static long ids(Edges l) {
    long acc = 0;
    for (; l != null; l = l.tail) acc += l.head.id;
    return acc;
  }
  static long graph(int n) {
    int count = n / 4 + 1;
    Vertex[] vertices = new Vertex[count];
    Arrays.fill(vertices, new Vertex(0, new Cell()));
    long acc = 0;
    for (int i = 1, s = 1; i <= n; i++) {
      int slot = i < count ? i : (s = next(s)) % count;
      if (i >= count) vertices[slot].edges.value = null;
      Vertex v = vertices[slot] = new Vertex(i, new Cell());
      for (int link = 0; link < 2; link++) {
        Vertex u = vertices[(s = next(s)) % Math.min(i, count)];
        v.edges.value = new Edges(u, v.edges.value);
        Edges others = present(u.edges.value);
        u.edges.value = new Edges(v, others);
        acc = mix(acc, ids(u.edges.value));
      }
    }
    for (Vertex v : vertices) acc = mix(acc, ids(v.edges.value));
    return acc;
  }

  // A name is an array of bytes, since a String would be two objects.
  record Totals(Double head, Totals tail) {}
  record Entry(byte[] key, double[] latest, Totals totals, Entry rest) {}

  static final byte[][] SYLLABLES = new byte[16][];
  static {
    String[] texts = {"a", "be", "cor", "dune", "el", "fjord", "gi", "hal",
                      "isle", "jo", "kestrel", "lu", "mar", "north", "o", "pra"};
    for (int i = 0; i < 16; i++) SYLLABLES[i] = texts[i].getBytes();
  }

  static byte[] name(int k) {
    if (k < 16) return SYLLABLES[k];
    byte[] a = name(k >> 4), b = SYLLABLES[k & 15], both = Arrays.copyOf(a, a.length + b.length);
    System.arraycopy(b, 0, both, a.length, b.length);
    return both;
  }
  static int hash(byte[] text) {
    int h = 0;
    for (byte letter : text) h = wrap(h * 31 + letter);
    return h;
  }
  static double total(double[] readings) {
    double sum = 0;
    for (double reading : readings) sum += reading;
    return sum;
  }
  static Entry file(byte[] key, double[] reading, Entry e) {
    if (e == null) return new Entry(key, reading, null, null);
    if (!Arrays.equals(e.key, key)) {
      Entry rest = file(key, reading, e.rest);
      return new Entry(e.key, e.latest, e.totals, rest);
    }
    if (e.latest.length >= 48) return new Entry(e.key, reading, new Totals(total(e.latest), e.totals), e.rest);
    double[] latest = Arrays.copyOf(e.latest, e.latest.length + reading.length);
    System.arraycopy(reading, 0, latest, e.latest.length, reading.length);
    return new Entry(e.key, latest, e.totals, e.rest);
  }
  static long series(int n) {
    int count = n / 16 + 1;
    Entry[] buckets = new Entry[count];
    for (int i = 0, s = 1; i < n; i++) {
      int below = 1 + next(s) % count;
      s = next(next(s));
      byte[] key = name(s % below);
      int slot = hash(key) % count;
      buckets[slot] = file(key, new double[] {(s & 1023) / 8.0}, buckets[slot]);
    }
    long acc = 0;
    for (Entry e : buckets) {
      for (; e != null; e = e.rest) {
        double sum = total(e.latest);
        for (Totals t = e.totals; t != null; t = t.tail) sum += t.head;
        acc = mix(mix(acc, hash(e.key)), (long) (sum * 8));
      }
    }
    return acc;
  }

  record Ints(int head, Ints tail) {}
  record Row(Lazy head, Row tail) {}

  // A thunk is one object. `first` is a neighbouring cell until it is forced, and the path afterwards.
  static class Lazy {
    Object first;
    final Ints force() {
      if (first instanceof Lazy cell) {
        first = null;
        first = compute(cell.force());
      }
      return (Ints) first;
    }
    Ints compute(Ints path) { return path; }
  }
  static final class Extend extends Lazy {
    final int penalty;
    Extend(int penalty, Lazy cell) { this.penalty = penalty; first = cell; }
    @Override Ints compute(Ints path) { return new Ints(cost(path) + penalty, path); }
  }
  static final class Choose extends Lazy {
    Lazy up, left;
    Choose(Lazy diagonal, Lazy up, Lazy left) { first = diagonal; this.up = up; this.left = left; }
    @Override Ints compute(Ints diagonal) {
      Lazy second = up, third = left;
      up = left = null;
      Ints best = cheaper(cheaper(diagonal, second.force()), third.force());
      return new Ints(cost(best) + 1, best);
    }
  }

  static int cost(Ints path) { return path == null ? 0 : path.head; }
  static Ints cheaper(Ints a, Ints b) { return cost(b) < cost(a) ? b : a; }
  static Ints letters(int n, int s) {
    Ints acc = null;
    for (; n > 0; n--, s = next(s)) acc = new Ints(s >> 8 & 3, acc);
    return acc;
  }
  static Row firstRow(Lazy left, Ints ys) {
    if (ys == null) return null;
    Lazy cell = new Extend(1, left);
    Row rest = firstRow(cell, ys.tail);
    return new Row(cell, rest);
  }
  static Row nextRow(int x, Lazy diagonal, Lazy left, Ints ys, Row above) {
    if (ys == null) return null;
    Lazy cell = x == ys.head ? new Extend(0, diagonal) : new Choose(diagonal, above.head, left);
    Row rest = nextRow(x, above.head, cell, ys.tail, above.tail);
    return new Row(cell, rest);
  }
  static Lazy corner(Lazy edge, Ints xs, Ints ys) {
    Row row = firstRow(edge, ys);
    for (; xs != null; xs = xs.tail) {
      Lazy diagonal = edge;
      edge = new Extend(1, edge);
      row = nextRow(xs.head, diagonal, edge, ys, row);
    }
    for (; row != null; row = row.tail) edge = row.head;
    return edge;
  }
  static long align(int n) {
    Lazy origin = new Lazy();
    long acc = 0;
    for (int round = 1; round <= 8; round++) {
      Ints path = corner(origin, letters(n, round), letters(n, round + 100)).force();
      for (; path != null; path = path.tail) acc = mix(acc, path.head);
    }
    return acc;
  }

  public static void main(String[] args) {
    int n = Integer.parseInt(args[1]);
    Runnable work = () -> System.out.println(switch (args[0]) {
      case "derive" -> derive(n);
      case "graph" -> graph(n);
      case "series" -> series(n);
      case "align" -> align(n);
      default -> throw new IllegalArgumentException("unknown workload " + args[0]);
    });
    new Thread(null, work, "workload", 1L << 28).start();
  }
}
