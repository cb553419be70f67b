//! The ways to look into a compilation.

use crate::Folder;

const COUNTING: &str = "warpsmith-ir 1\n.stage vertex\n%x = input(location0.x) 0\n\
    loop $l\n%i = phi 0, %next\n%done = icmp(ge, unsigned) %i, %x\nif %done\nbreak $l\nend\n\
    %next = iadd %i, 1\nend\n%f = fmul %i, %i\n%g = fadd %f, 1.0\noutput(position.x) %g\n";

fn printed(arguments: &str) -> String {
    let folder = Folder::new();
    folder.write("a.ir", COUNTING);
    folder.succeeds(&format!("compile a.ir -t sm50 -o - {arguments}"))
}

#[test]
fn the_flow_graph_has_a_node_at_both_ends_of_each_edge() {
    let graph = printed("--emit dot");
    let edges: Vec<Vec<&str>> = graph
        .lines()
        .filter(|line| line.contains("->"))
        .map(|line| line.split_whitespace().collect())
        .collect();
    assert_eq!(edges.len(), 6, "{graph}");
    assert!(
        edges
            .iter()
            .flat_map(|edge| [edge[0], edge[2]])
            .all(|node| graph.contains(&format!("\n  {node} ["))),
        "{graph}"
    );
    assert_eq!(edges[0][2], edges[5][2], "the last edge goes back to the loop's head");
}

#[test]
fn a_value_that_a_loop_reads_lives_through_it() {
    let ranges = printed("--emit ranges");
    let words_after =
        |name| ranges.lines().find(|line| line.contains(name)).unwrap().split_whitespace().next();
    assert_eq!(
        [" = input", " = iadd", " = fmul", "output"].map(words_after),
        ["1", "3", "1", "0"].map(Some),
        "{ranges}"
    );
}

#[test]
fn one_pass_can_be_skipped() {
    assert!(printed("--emit asm").contains("FFMA"));
    assert!(!printed("--emit asm --skip fuse").contains("FFMA"));
}
