//! An assembler for Direct3D bytecode, so that the ordinary tests need no outside tool.
//!
//! The syntax is close to Microsoft's listings. The first line is the profile, and `;` starts a comment.
//!
//! | Line | Meaning |
//! | --- | --- |
//! | `.in TEXCOORD 1 v2.xy`, `.out`, `.patch` | A row of a signature, then any system value's number and any stream |
//! | `if_nz r0.x`, `add_sat r0.xy, -v0.xyxx, l(1.0)` | An instruction. A plain number is a token, and `d(...)` has doubles |
//! | `dcl_input_ps:2 v0.xy`, `sample@-1@2 ...` | With a number in the opcode's own bits; with texel offsets |
//! | `icb 1, 2, 3.0, 4` | The immediate constant buffer |

mod container;

use std::fs;
use std::path::PathBuf;

use crate::files_in;
use crate::spirv::sample;

/// In the order of their numbers.
const OPCODES: &str = "add and break breakc call callc case continue continuec cut default deriv_rtx deriv_rty \
    discard div dp2 dp3 dp4 else emit emit_then_cut endif endloop endswitch eq exp frc ftoi ftou ge iadd if ieq \
    ige ilt imad imax imin imul ine ineg ishl ishr itof label ld ld_ms log loop lt mad min max icb mov movc mul ne \
    nop not or resinfo ret retc round_ne round_ni round_pi round_z rsq sample sample_c sample_c_lz sample_l \
    sample_d sample_b sqrt switch sincos udiv ult uge umul umad umax umin ushr utof xor dcl_resource \
    dcl_constantbuffer dcl_sampler dcl_indexrange dcl_outputtopology dcl_inputprimitive dcl_maxout dcl_input \
    dcl_input_sgv dcl_input_siv dcl_input_ps dcl_input_ps_sgv dcl_input_ps_siv dcl_output dcl_output_sgv \
    dcl_output_siv dcl_temps dcl_indexabletemp dcl_globalflags - lod gather4 samplepos sampleinfo - hs_decls \
    hs_control_point_phase hs_fork_phase hs_join_phase emit_stream cut_stream emit_then_cut_stream fcall bufinfo \
    deriv_rtx_coarse deriv_rtx_fine deriv_rty_coarse deriv_rty_fine gather4_c gather4_po gather4_po_c rcp f32tof16 \
    f16tof32 uaddc usubb countbits firstbit_hi firstbit_lo firstbit_shi ubfe ibfe bfi bfrev swapc dcl_stream \
    dcl_function_body dcl_function_table dcl_interface dcl_input_control_point_count \
    dcl_output_control_point_count dcl_tessellator_domain dcl_tessellator_partitioning \
    dcl_tessellator_output_primitive dcl_hs_max_tessfactor dcl_hs_fork_phase_instance_count \
    dcl_hs_join_phase_instance_count dcl_thread_group dcl_uav_typed dcl_uav_raw dcl_uav_structured dcl_tgsm_raw \
    dcl_tgsm_structured dcl_resource_raw dcl_resource_structured ld_uav_typed store_uav_typed ld_raw store_raw \
    ld_structured store_structured atomic_and atomic_or atomic_xor atomic_cmp_store atomic_iadd atomic_imax \
    atomic_imin atomic_umax atomic_umin imm_atomic_alloc imm_atomic_consume imm_atomic_iadd imm_atomic_and \
    imm_atomic_or imm_atomic_xor imm_atomic_exch imm_atomic_cmp_exch imm_atomic_imax imm_atomic_imin \
    imm_atomic_umax imm_atomic_umin sync dadd dmax dmin dmul deq dge dlt dne dmov dmovc dtof ftod eval_snapped \
    eval_sample_index eval_centroid dcl_gsinstances abort debug_break - ddiv dfma drcp msad dtoi dtou itod utod - \
    gather4_s";
const REGISTERS: &str = "r v o x - - s t cb icb l vPrim oDepth null rasterizer oMask m - - - - - vPoint vFork vJoin \
    vicp vocp vpc vDomain - u g vThread vGroup vLocal vCoverage vFlat vInstance oDepthGE oDepthLE vCycle oStencil";
const WITHOUT_DESTINATION: &str = "breakc callc case continuec discard if retc switch";
const TWO_DESTINATIONS: &str = "imul umul udiv sincos uaddc usubb swapc";
const EXTENDED: u32 = 1 << 31;

fn find(list: &str, name: &str) -> Option<u32> {
    list.split_whitespace().position(|it| it == name).map(|index| index as u32)
}

/// A float needs a point or a name.
fn number(text: &str) -> u32 {
    let integer = match text.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16),
        None => text.parse(),
    };
    let float = || text.parse::<f32>().unwrap_or_else(|_| panic!("`{text}`")).to_bits();
    integer.map_or_else(|_| float(), |integer| integer as u32)
}

fn channels(letters: &str) -> impl DoubleEndedIterator<Item = u32> + Clone {
    letters.chars().map(|letter| "xyzw".find(letter).unwrap() as u32)
}

fn mask(letters: &str) -> u32 {
    channels(letters).map(|channel| 1 << channel).sum()
}

/// The parts between separators that stand outside any brackets.
fn split_outside(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let parts = text.split_inclusive(move |c| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        c == separator && depth == 0
    });
    parts.map(move |part| part.strip_suffix(separator).unwrap_or(part).trim())
}

fn operand(text: &str, is_destination: bool) -> Vec<u32> {
    if let Some((kind, list)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        let bits = |text: &str| text.parse::<f64>().unwrap().to_bits();
        let words: Vec<_> = match kind {
            "l" => split_outside(list, ',').map(number).collect(),
            _ => split_outside(list, ',')
                .flat_map(|it| [bits(it) as u32, (bits(it) >> 32) as u32])
                .collect(),
        };
        let head = (if kind == "l" { 4 } else { 5 }) << 12 | if words.len() == 4 { 2 } else { 1 };
        return [vec![head], words].concat();
    }
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        return vec![number(text)];
    }
    let modifiers = u32::from(text.starts_with('-')) | u32::from(text.ends_with('|')) << 1;
    let mut parts = split_outside(text.trim_matches(['-', '|']), '.');
    let (register, letters) = (parts.next().unwrap(), parts.next());
    let (name, indices) =
        register.split_at(register.find(|c: char| !c.is_alphabetic()).unwrap_or(register.len()));
    let mut words = vec![find(REGISTERS, name).unwrap_or_else(|| panic!("`{text}`")) << 12];
    words[0] |= match letters {
        None => u32::from(name.len() > 4 && name != "rasterizer"),
        Some(letters) if is_destination => 2 | mask(letters) << 4,
        Some(letters) if letters.len() == 1 => 2 | 2 << 2 | channels(letters).sum::<u32>() << 4,
        Some(letters) => {
            2 | 1 << 2 | channels(letters).rfold(0, |all, channel| all << 2 | channel) << 4
        }
    };
    if modifiers != 0 {
        words = vec![words[0] | EXTENDED, 1 | modifiers << 6];
    }
    let (first, rest) = indices.split_at(indices.find('[').unwrap_or(indices.len()));
    let indices = [first].into_iter().chain(split_outside(rest, ']').map(|index| &index[1..]));
    for (dimension, index) in indices.filter(|index| !index.is_empty()).enumerate() {
        let (relative, base) =
            index.rsplit_once(" + ").map_or((None, index), |(a, b)| (Some(a), b));
        words[0] += 1 << 20 | if relative.is_some() { 3 << (22 + 3 * dimension) } else { 0 };
        words.push(number(base));
        words.extend(relative.into_iter().flat_map(|relative| operand(relative, false)));
    }
    words
}

fn instruction(line: &str) -> Vec<u32> {
    let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
    let mut offsets = mnemonic.split('@');
    let mnemonic = offsets.next().unwrap();
    let (name, choice) = mnemonic.split_once(':').unwrap_or((mnemonic, "0"));
    let suffixes =
        [("", 0), ("_sat", 1 << 13), ("_nz", 1 << 18), ("_z", 0), ("_precise", 0xf << 19)];
    let known = suffixes.into_iter().find_map(|(suffix, bits)| {
        name.strip_suffix(suffix).and_then(|name| Some((name, find(OPCODES, name)? | bits)))
    });
    let (name, head) = known.unwrap_or_else(|| panic!("`{line}`"));
    let mut words = vec![head | number(choice) << 11];
    if name == "icb" {
        let data: Vec<_> = split_outside(operands, ',').map(number).collect();
        return [vec![head | 3 << 11, data.len() as u32 + 2], data].concat();
    }
    if let offsets @ 1.. =
        offsets.zip([9, 13, 17]).map(|(it, shift)| (number(it) & 0xf) << shift).sum::<u32>()
    {
        words = vec![words[0] | EXTENDED, 1 | offsets];
    }
    let has = |list| usize::from(find(list, name).is_some());
    let destinations = 1 + has(TWO_DESTINATIONS) - has(WITHOUT_DESTINATION);
    for (index, text) in split_outside(operands, ',').enumerate() {
        words.extend(operand(text, index < destinations));
    }
    words[0] |= (words.len() as u32) << 24;
    words
}

/// The rows, each with its stream first, and then their names.
fn signature(lines: &[&str], directive: &str, has_streams: bool) -> Vec<u8> {
    const FLOAT: u32 = 3;
    let rows: Vec<_> = lines.iter().filter_map(|line| line.strip_prefix(directive)).collect();
    let start = 8 + rows.len() as u32 * if has_streams { 28 } else { 24 };
    let (mut words, mut names) = (vec![rows.len() as u32, 8], Vec::new());
    for row in rows {
        let fields: Vec<_> = row.split_whitespace().chain(["0", "0"]).collect();
        let (register, letters) = fields[2][1..].split_once('.').unwrap();
        let used = if directive == ".in " { mask(letters) } else { 0 };
        let ty = if fields[0].starts_with(char::is_lowercase) { 1 } else { FLOAT };
        words.extend(has_streams.then(|| number(fields[4])));
        words.extend([start + names.len() as u32, number(fields[1]), number(fields[3]), ty]);
        words.extend([number(register), mask(letters) | used << 8]);
        names.extend(fields[0].bytes().chain([0]));
    }
    names.resize(names.len().next_multiple_of(4), 0);
    [container::bytes(&words), names].concat()
}

/// A semantic in lower case has unsigned integers, and any other has floats.
pub fn assemble(text: &str) -> Vec<u8> {
    let lines = text.lines().map(|line| line.split(';').next().unwrap().trim());
    let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    let &[stage, _, _, major, _, minor] = lines[0].as_bytes() else { panic!("`{}`", lines[0]) };
    let kind = "pvghdc".find(char::from(stage)).unwrap() as u32;
    let mut code = vec![kind << 16 | u32::from(major - b'0') << 4 | u32::from(minor - b'0'), 0];
    code.extend(
        lines[1..].iter().filter(|line| !line.starts_with('.')).flat_map(|line| instruction(line)),
    );
    code[1] = code.len() as u32;
    container::wrap(&[
        (b"ISGN", signature(&lines, ".in ", false)),
        (if stage == b'g' { b"OSG5" } else { b"OSGN" }, signature(&lines, ".out ", stage == b'g')),
        (b"PCSG", signature(&lines, ".patch ", false)),
        (b"SHEX", container::bytes(&code)),
    ])
}

/// The containers of `tests/modules/dxbc`: those that are kept as bytes, and those that are assembled.
pub fn samples() -> Vec<(PathBuf, Vec<u8>)> {
    let read = |path: PathBuf| match path.extension()?.to_str()? {
        "dxbc" => Some((path.clone(), fs::read(path).unwrap())),
        "asm" => Some((path.clone(), assemble(&fs::read_to_string(path).unwrap()))),
        _ => None,
    };
    files_in(sample("dxbc")).into_iter().filter_map(read).collect()
}
