//! Which inputs of one call are the stages of a pipeline.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use warpsmith::Stage;

use crate::input;

/// Inputs by their indices, with their stages and in the order of those. Each is matched with the one before it.
pub type Pipeline = Vec<(usize, Option<Stage>)>;

/// The pipelines that are compiled together. `owners` has each shader's job, in order. Those of a job
/// with several shaders stay together, and the others may form pipelines across their jobs.
pub fn by_output(shaders: &[(&Path, Option<Stage>)], owners: &[usize]) -> Vec<Vec<Pipeline>> {
    let among = |indices: &[usize]| {
        let mut pipelines = group(&Vec::from_iter(indices.iter().map(|&index| shaders[index])));
        pipelines.iter_mut().flatten().for_each(|(index, _)| *index = indices[*index]);
        pipelines
    };
    let all = Vec::from_iter(0..shaders.len());
    let (single, several): (Vec<_>, Vec<_>) =
        all.chunk_by(|&a, &b| owners[a] == owners[b]).partition(|job| job.len() == 1);
    let apart = among(&single.concat()).into_iter().filter(|it| !it.is_empty());
    apart.map(|pipeline| vec![pipeline]).chain(several.into_iter().map(among)).collect()
}

/// All inputs are a pipeline if they are one shader each of several graphics stages. Otherwise those are
/// that share a path but for the stage's extension. Any other input is a pipeline by itself.
fn group(inputs: &[(&Path, Option<Stage>)]) -> Vec<Pipeline> {
    if let Some(all) = ordered((0..inputs.len()).collect(), inputs) {
        return vec![all];
    }
    let (mut families, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (index, &(path, stage)) in inputs.iter().enumerate() {
        let place = match stage {
            None | Some(Stage::Compute) => families.len(),
            _ => *places.entry(without_stage(path)).or_insert(families.len()),
        };
        families.resize_with(families.len().max(place + 1), Vec::new);
        families[place].push(index);
    }
    let pipelines = |family: Vec<usize>| match ordered(family.clone(), inputs) {
        Some(pipeline) => vec![pipeline],
        None => family.into_iter().map(|index| vec![(index, inputs[index].1)]).collect(),
    };
    families.into_iter().flat_map(pipelines).collect()
}

fn ordered(mut members: Vec<usize>, inputs: &[(&Path, Option<Stage>)]) -> Option<Pipeline> {
    members.sort_by_key(|&index| inputs[index].1.map(|stage| stage as u8));
    let feeds = |pair: &[usize]| match (inputs[pair[0]].1, inputs[pair[1]].1) {
        (Some(first), Some(second)) => first.can_feed(second),
        _ => false,
    };
    members
        .windows(2)
        .all(feeds)
        .then(|| members.into_iter().map(|index| (index, inputs[index].1)).collect())
}

/// `a.frag` and `a.frag.glsl` give `a` and `a.glsl`. A name with no stage just loses its extension.
fn without_stage(path: &Path) -> PathBuf {
    let stem = path.with_extension("");
    match input::stage_of_extension(path).is_none() && input::stage_of_extension(&stem).is_some() {
        true => stem.with_extension("").with_added_extension(path.extension().unwrap_or_default()),
        false => stem,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stages_are_linked_if_they_are_alone_or_share_a_name() {
        let cases: [(&str, &[&[usize]]); 7] = [
            ("b.frag a.vert", &[&[1, 0]]),
            ("a.vert b.frag c.frag", &[&[0], &[1], &[2]]),
            ("a.frag b.frag a.geom a.vert", &[&[3, 2, 0], &[1]]),
            ("a.vert b.frag a.comp", &[&[0], &[1], &[2]]),
            ("a.vert.glsl x/a.frag.glsl a.frag.glsl a.spv", &[&[0, 2], &[1], &[3]]),
            ("a.vert a.frag a.fs", &[&[0], &[1], &[2]]),
            ("a.tesc a.frag", &[&[0], &[1]]),
        ];
        for (names, expected) in cases {
            let inputs = names.split(' ').map(Path::new).map(|it| (it, input::named_stage(it)));
            let indices =
                |pipeline: Pipeline| Vec::from_iter(pipeline.into_iter().map(|(index, _)| index));
            assert_eq!(
                Vec::from_iter(group(&inputs.collect::<Vec<_>>()).into_iter().map(indices)),
                expected,
                "{names}"
            );
        }
    }
}
