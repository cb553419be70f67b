//! Modes, resources and private arrays.

use crate::error::{Result, malformed, require};
use crate::interface::{Attribute, Modes, Primitive, Stage};
use crate::ir::{Body, Op, Shader};
use crate::storage::{Arena, List};

pub fn check(shader: &Shader<'_>) -> Result<()> {
    let Modes { workgroup_size, clip_distances, cull_distances, output_vertices, .. } =
        shader.modes;
    let distances = clip_distances.saturating_add(cull_distances);
    require(distances <= Attribute::DISTANCES, malformed!("more than 8 clip and cull distances"))?;
    let has_elements = shader.resources.iter().all(|resource| resource.count > 0);
    require(has_elements, malformed!("a resource has a count of 0"))?;
    match shader.stage {
        Stage::Compute => require(
            !workgroup_size.contains(&0),
            malformed!("a compute shader needs a workgroup_size"),
        ),
        Stage::TessControl => {
            require(output_vertices > 0, malformed!("a tess_control shader needs output_vertices"))
        }
        Stage::Geometry => {
            use Primitive::{Lines, Points, Triangles};
            let makes_strips =
                matches!(shader.modes.output_primitive, Some(Points | Lines | Triangles));
            require(
                shader.modes.input_primitive.is_some() && makes_strips,
                malformed!(
                    "a geometry shader needs an input_primitive, and an output_primitive without adjacency"
                ),
            )
        }
        _ => Ok(()),
    }
}

pub fn check_arrays(body: &Body<'_>, scratch: Arena<'_>) -> Result<()> {
    let mut arrays = List::new(scratch);
    for value in body.values() {
        if let Op::Array { id, bytes } = body.op(value) {
            arrays.push((id, value, bytes))?;
        }
    }
    arrays.sort_unstable();
    arrays.array_windows().try_for_each(|&[(id, _, bytes), (next_id, value, next_bytes)]| {
        require(id != next_id || bytes == next_bytes, malformed!("an array has two sizes"))
            .map_err(|failure| failure.at(value.index()))
    })
}
