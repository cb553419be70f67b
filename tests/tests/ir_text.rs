//! The IR's text form: what it keeps, and what it refuses.

use warpsmith::Language;
use warpsmith::internals::ir::Folding;
use warpsmith_tests::front::{options, read};

fn reprint(text: &str) -> Result<String, warpsmith::Error> {
    warpsmith_tests::programs::reprint(text.as_bytes())
}

const WHOLE: &str = r#"warpsmith-ir 1
.stage fragment
.mode early_fragment_tests true
.mode depth_bound less
.resource @0 uniform_buffer "a \22b\22 # é" set 1 binding 2 size 16
.member "tint" offset 0 size 16
.resource @1 sampled_texture "" set 0 binding 3 count 2 shape 2d_array
.resource @2 image "" set 0 binding 4 shape 2d_ms format r32ui
.input "uv" location 3 component 0 locations 1
.output "color" location 0 component 0 locations 1
.data 0000803f 000000c0

%8 = interpolate(location3.y, perspective, centroid)
%9 = resource(@1) 1
%10 = texture(gather.z, 2d_array, compare, offset) %9, %9, %8, 0.5, 1, %8, -3, 0
%11 = extract(3) %10
%12 = table(0, 8)
%13:b64 = load(constant, 0) %12, 0
%14:b64 = precise fmul %13, -0.25:b64
loop $0
  %16 = phi 0, %23
  %17 = icmp(ge, unsigned) %16, 0x12345
  if %17
    break $0
  else
    demote true
  end
  %23 = iadd %16, 1
end
%25 = fadd %11, 0x7f800000
output(depth) %25
"#;

#[test]
fn everything_prints_as_it_was_read() {
    assert_eq!(reprint(WHOLE).unwrap(), WHOLE);
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    let saved = format!("\u{feff}# für\n{}", WHOLE.trim_end()).replace('\n', " \r\n");
    assert_eq!(reprint(&saved.replace("  ", "\t")).unwrap(), WHOLE);
    assert_eq!(reprint(&saved.replace("\r\n", "\r")).unwrap(), WHOLE);
}

#[test]
fn limits_are_named() {
    let wide = format!("phi {}\n", "0 ".repeat(60_000));
    for (body, limit) in [
        (" ".repeat(1 << 24), "16777216 bytes of text"),
        (wide.repeat(18), "1048576 instructions and operands"),
        (".input\n".repeat(300_000), "262144 declarations"),
        ("block\n".repeat(5000), "4096 levels of nesting"),
        ("%a = array(0, 4000000000)".into(), "1048576 bytes in one variable"),
        (".resource @0 sampler count 70000".into(), "65536 elements in an array"),
        (".mode shared_bytes 4000000000".into(), "1048576 bytes of workgroup memory"),
        (".mode workgroup_size 65536 65536 1".into(), "1024 invocations in a workgroup"),
    ] {
        let text = format!("warpsmith-ir 1\n.stage compute\n.mode workgroup_size 1 1 1\n{body}");
        let outcome = read(text.as_bytes(), &options(Language::Ir), Folding::Off, |_| ());
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(&format!("over the limit of {limit}")), "{message}");
    }
}

#[test]
fn mistakes_are_named_with_their_place() {
    let refusal = |body: &str| {
        let text = format!("warpsmith-ir 1\n.stage vertex\n%c = icmp(eq, signed) 1, 2\n{body}");
        reprint(&text.replace(';', "\n")).unwrap_err().to_string()
    };
    for (body, place, cause) in [
        ("%a = frob 1", "4, column 6", "no operation"),
        ("%a = fround(sideways) 1.0", "4, column 13", "`rounding`"),
        ("%a = fadd %b, 1.0", "4, column 11", "no value has this name"),
        ("%a = iadd 1, 4294967296", "4, column 14", "fits its type"),
        ("%a = iadd 1, \0", "4, column 14", "NUL"),
        ("%c = ineg 1", "4, column 1", "defined twice"),
        ("%a = fadd 1.0", "4, column 1", "number of operands"),
        ("%a = fadd 1.0, 1.0:b64", "4, column 1", "wrong type"),
        ("%a:b64 = fadd 1.0, 1.0", "4, column 1", "result has the wrong type"),
        ("%a = iadd %a, 1", "4, column 1", "not defined on every path"),
        ("if %c; %a = ineg 1;end;output(layer) %a", "7, column 1", "not defined on every path"),
        ("if %c; %a = ineg 1;end;%p = phi 0, %a", "7, column 1", "not defined on every path"),
        ("if %c;end;%p = phi 0, 1, 2", "6, column 1", "one operand for each way"),
        ("if %c;end;%p = phi 0, true", "6, column 1", "one type"),
        ("%p = phi 0, 1", "4, column 1", "must follow"),
        ("loop $l;end;output(layer) 0", "6, column 1", "`unreachable` must follow"),
        ("halt;output(layer) 0", "5, column 1", "cannot be reached"),
        ("block $b;end; break $b", "6, column 8", "no open block"),
        ("block $b", "4, column 1", "never closed"),
        ("else", "4, column 1", "without an if"),
        ("demote %c", "4, column 1", "this stage"),
        ("%h = resource(@0) 0", "4, column 1", "no such resource"),
        ("%h = table(0, 4)", "4, column 1", "words of the data"),
        ("%h = array(0, 8);%g = array(0, 4)", "5, column 1", "two sizes"),
        ("%h = array(0, 8);store(cached, 2) %h, 0, 0", "5, column 1", "misaligned"),
    ] {
        let message = refusal(body);
        assert!(message.starts_with(&format!("line {place}:")), "{body}: {message}");
        assert!(message.contains(cause), "{body}: {message}");
    }
    assert!(reprint("warpsmith-ir 2\n").unwrap_err().to_string().contains("version"));
}

#[test]
fn a_value_outlives_its_region_where_it_dominates() {
    let body = "block $b;%c = system(lane);%d = icmp(eq, signed) %c, 0;\
        if %d;%a = ineg %c;else;halt;end;if %d;break $b;end;end;output(layer) %a";
    reprint(&format!("warpsmith-ir 1;.stage vertex;{body}").replace(';', "\n")).unwrap();
}
