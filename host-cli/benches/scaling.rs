//! How the core's time and storage grow with a shader.

use std::hint::black_box;
use std::time::{Duration, Instant};

use warpsmith::{Error, ErrorKind, Language, Options, Stage, Target};

/// The GLSL of the corpus's median shader.
const MEDIAN_BYTES: usize = 2111;
const SCALE: usize = 100;
const TARGETS: [&str; 8] = ["sm20", "sm30", "sm35", "sm50", "r600", "r700", "evergreen", "cayman"];
const STORAGE_BYTES: usize = 256 << 20;
/// Of the large shader. The small one, whose time is less sure, runs ten times as often.
const RUNS: usize = 5;

/// Makes the body of `main` from so many parts. It changes the vector `a`.
type Shape = fn(usize) -> String;

const SHAPES: [(&str, Shape); 5] = [
    ("Straight code", |parts| repeat(parts, |n| format!("a = a * a.yzwx + {n}.5;"))),
    ("Many blocks", |parts| repeat(parts, branch)),
    ("Deep nesting", |parts| repeat(parts, open_level) + &"}".repeat(parts)),
    ("Many live values", |parts| make_values(parts) + &use_values(parts)),
    ("Values live across many blocks", |parts| {
        make_values(parts) + &repeat(parts, branch) + &use_values(parts)
    }),
];

fn repeat(parts: usize, part: impl Fn(usize) -> String) -> String {
    (0..parts).map(|n| part(n) + "\n").collect()
}

/// The sample keeps it from becoming a select.
fn branch(n: usize) -> String {
    format!("if (a.x > {n}.5) a = textureLod(image, a.xy, 0);")
}

/// Each level has variables of its own.
fn open_level(n: usize) -> String {
    format!(
        "if (a.x > {n}.5) {{ vec4 b = a * a.yzwx + v, c = textureLod(image, b.xy, 0); a = b * c + c.wzyx;"
    )
}

/// Each depends on the one before, and they are used in reverse, so no order shortens their lives.
fn make_values(parts: usize) -> String {
    repeat(parts, |n| format!("float x{n} = a.x = a.x * a.y + {n}.5;"))
}

fn use_values(parts: usize) -> String {
    repeat(parts, |n| format!("a.x = a.x * a.y + x{};", parts - 1 - n))
}

fn shader(body: &str) -> Vec<u8> {
    format!(
        "#version 450
        layout(location = 0) in vec4 v;
        layout(location = 0) out vec4 color;
        layout(binding = 0) uniform sampler2D image;
        void main() {{ vec4 a = v; {body} color = a; }}"
    )
    .into()
}

/// A shader of about this size.
fn sized(shape: Shape, bytes: usize) -> Vec<u8> {
    let [small, large] = [10, 20].map(|parts| shader(&shape(parts)).len());
    let per_part = (large - small) / 10;
    shader(&shape((bytes + 10 * per_part - small) / per_part))
}

/// The best time in milliseconds, and the peak of the storage in KiB.
fn measure(text: &[u8], target: &str, runs: usize) -> Result<[f64; 2], Error> {
    let mut options = Options::new(Target::from_name(target).unwrap());
    (options.language, options.stage) = (Language::Glsl, Some(Stage::Fragment));
    let mut storage = Box::new_uninit_slice(STORAGE_BYTES);
    let (mut best, mut peak) = (Duration::MAX, 0);
    for _ in 0..runs {
        let start = Instant::now();
        peak = warpsmith::compile(black_box(text), &options, &mut storage)?.peak_bytes;
        best = best.min(start.elapsed());
    }
    Ok([best.as_secs_f64() * 1e3, peak as f64 / 1024.0])
}

/// The size of the small shader, and both shaders' figures. A pair that passes a limit of the chip is
/// shrunk until it fits, as the deepest nesting must be for TeraScale's stack.
fn compare(shape: Shape, target: &str) -> (usize, [[f64; 2]; 2]) {
    let mut bytes = MEDIAN_BYTES;
    loop {
        match measure(&sized(shape, SCALE * bytes), target, RUNS) {
            Ok(large) => {
                return (bytes, [measure(&sized(shape, bytes), target, 10 * RUNS).unwrap(), large]);
            }
            Err(Error { kind: ErrorKind::Limit { .. }, .. }) => bytes -= bytes / 20,
            Err(error) => panic!("{error}"),
        }
    }
}

fn main() {
    println!("| Shape | Target | Bytes | 1× | {SCALE}× | Ratio of time | Ratio of storage |");
    println!("|{}", " --- |".repeat(7));
    for (name, shape) in SHAPES {
        for target in TARGETS {
            let (bytes, both) = compare(shape, target);
            let [first, second] = both.map(|[time, peak]| format!("{time:.2} ms, {peak:.0} KiB"));
            let [time, peak] = [0, 1].map(|figure| both[1][figure] / both[0][figure]);
            println!(
                "| {name} | `{target}` | {bytes} | {first} | {second} | {time:.0} | {peak:.0} |"
            );
        }
    }
}
