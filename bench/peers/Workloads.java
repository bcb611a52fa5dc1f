// The reference workloads in Java. workloads.ml defines them. Usage: Workloads NAME SIZE
import java.util.function.Supplier;

public final class Workloads {
  static int next(int s) { return (int) (s * 48271L % 2147483647); }
  static long mix(long acc, long x) { return (acc * 31 + x) % 1000000007; }

  record Ints(int head, Ints tail) {}

  static Ints range(int lo, int hi) {
    Ints acc = null;
    for (; hi >= lo; hi--) acc = new Ints(hi, acc);
    return acc;
  }
  static Ints revAdd(int k, Ints l) {
    Ints acc = null;
    for (; l != null; l = l.tail) acc = new Ints(l.head + k, acc);
    return acc;
  }
  static long sum(Ints l) {
    long acc = 0;
    for (; l != null; l = l.tail) acc += l.head;
    return acc;
  }
  static long lists(int n) {
    long acc = 0;
    for (int i = 1; i <= n; i++) acc = mix(acc, sum(revAdd(i, range(1, 200))));
    return acc;
  }

  record Tree(Tree l, Tree r) {}

  static Tree make(int d) { return d < 0 ? null : new Tree(make(d - 1), make(d - 1)); }
  static int count(Tree t) { return t == null ? 0 : 1 + count(t.l) + count(t.r); }
  static long trees(int n) {
    long acc = count(make(n + 1));
    Tree kept = make(n);
    for (int d = 4; d <= n; d += 4)
      for (int i = 0; i < 1 << (n - d + 4); i++) acc = mix(acc, count(make(d)));
    return mix(acc, count(kept));
  }

  record Map(boolean red, Map l, int k, Map r) {}

  static boolean red(Map t) { return t != null && t.red; }
  static Map black(Map l, int k, Map r) { return new Map(false, l, k, r); }
  static Map rotated(Map a, int x, Map b, int y, Map c, int z, Map d) {
    return new Map(true, black(a, x, b), y, black(c, z, d));
  }
  static Map left(Map l, int k, Map r) {
    if (red(l) && red(l.l)) return rotated(l.l.l, l.l.k, l.l.r, l.k, l.r, k, r);
    if (red(l) && red(l.r)) return rotated(l.l, l.k, l.r.l, l.r.k, l.r.r, k, r);
    return black(l, k, r);
  }
  static Map right(Map l, int k, Map r) {
    if (red(r) && red(r.l)) return rotated(l, k, r.l.l, r.l.k, r.l.r, r.k, r.r);
    if (red(r) && red(r.r)) return rotated(l, k, r.l, r.k, r.r.l, r.r.k, r.r.r);
    return black(l, k, r);
  }
  static Map ins(int x, Map t) {
    if (t == null) return new Map(true, null, x, null);
    if (x < t.k) return t.red ? new Map(true, ins(x, t.l), t.k, t.r) : left(ins(x, t.l), t.k, t.r);
    if (x > t.k) return t.red ? new Map(true, t.l, t.k, ins(x, t.r)) : right(t.l, t.k, ins(x, t.r));
    return t;
  }
  static long fold(long acc, Map t) { return t == null ? acc : fold(mix(fold(acc, t.l), t.k), t.r); }
  static long map(int n) {
    Map t = null;
    for (int i = 0, s = 1; i < n; i++) {
      t = ins(s = next(s), t);
      if (t.red) t = black(t.l, t.k, t.r);
    }
    return fold(0, t);
  }

  static long table(int n) {
    Ints[] slots = new Ints[1000000];
    for (int i = 1, s = 1; i <= n; i++) slots[(s = next(s)) % 1000000] = range(i, i + 3);
    long acc = 0;
    for (Ints l : slots) acc = mix(acc, sum(l));
    return acc;
  }

  record Items(Ints head, Items tail) {}

  static long queue(int n) {
    Items front = null, back = null;
    long acc = 0;
    for (int i = 1; i <= n; i++) {
      back = new Items(range(i, i + 3), back);
      if (i <= 500000) continue;
      if (front == null) for (; back != null; back = back.tail) front = new Items(back.head, front);
      acc = mix(acc, sum(front.head));
      front = front.tail;
    }
    return acc;
  }

  static final class Thunk {
    Supplier<Stream> code;
    Stream value;
    Thunk(Supplier<Stream> code) { this.code = code; }
    Stream force() {
      if (code != null) {
        Supplier<Stream> run = code;
        code = null;
        value = run.get();
      }
      return value;
    }
  }
  record Stream(int head, Thunk tail) {}

  static Stream from(int i) { return new Stream(i, new Thunk(() -> from(i + 1))); }
  static Stream strike(int p, Stream s) {
    while (s.head % p == 0) s = s.tail.force();
    Thunk rest = s.tail;
    return new Stream(s.head, new Thunk(() -> strike(p, rest.force())));
  }
  static Stream primes(Stream s) {
    int p = s.head;
    Thunk rest = s.tail;
    return new Stream(p, new Thunk(() -> primes(strike(p, rest.force()))));
  }
  static long sieve(int n) {
    Stream s = primes(from(2));
    for (int i = 1; i < n; i++) s = s.tail.force();
    return s.head;
  }

  static Ints add(int k, Ints l) {
    if (l == null) return null;
    int x = l.head;
    Ints rest = add(k, l.tail);
    return new Ints(x + k, rest);
  }
  static long deep(int n) {
    Ints l = range(1, n);
    for (int i = 1; i <= 20; i++) l = add(i, l);
    return mix(0, sum(l));
  }

  public static void main(String[] args) {
    int n = Integer.parseInt(args[1]);
    Runnable work = () -> System.out.println(switch (args[0]) {
      case "lists" -> lists(n);
      case "trees" -> trees(n);
      case "map" -> map(n);
      case "table" -> table(n);
      case "queue" -> queue(n);
      case "sieve" -> sieve(n);
      case "deep" -> deep(n);
      default -> throw new IllegalArgumentException("unknown workload " + args[0]);
    });
    new Thread(null, work, "workload", 4L << 30).start();
  }
}
