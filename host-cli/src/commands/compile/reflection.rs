//! What a driver must know about a program, as JSON.

use serde_json::{Value, json};
use warpsmith::{Capture, CopyShader, Member, Resource, Stage, Subroutine, Variable};

use super::state;
use super::unit::Unit;

const VERSION: u32 = 1;

pub fn document(programs: Vec<Value>) -> String {
    format!("{:#}\n", json!({ "version": VERSION, "programs": programs }))
}

pub fn of(unit: &Unit<'_>) -> Value {
    let (mut value, reflection) = (unit.summary(), &unit.result.reflection);
    value["resources"] = reflection.resources.iter().map(resource).collect();
    value["inputs"] = reflection.inputs.iter().map(variable).collect();
    value["outputs"] = reflection.outputs.iter().map(variable).collect();
    if unit.result.stage == Stage::Fragment {
        value["origin_lower_left"] = reflection.origin_lower_left.into();
        value["broadcast_color"] = reflection.broadcast_color.into();
        value["blend_equations"] = reflection.blend_equations.iter().map(|it| it.name()).collect();
    }
    if !reflection.captures.is_empty() {
        value["captures"] = reflection.captures.iter().map(capture).collect();
        value["feedback_strides"] = reflection.feedback_strides.into();
    }
    if !reflection.subroutines.is_empty() {
        value["subroutines"] = reflection.subroutines.iter().map(subroutine).collect();
    }
    value["data"] = unit.result.program.map_or(&[][..], |program| program.data).into();
    let Some(program) = &unit.result.program else { return value };
    if program.stage == Stage::Compute {
        value["workgroup_size"] = program.workgroup_size().into();
        value["shared_bytes"] = program.shared_bytes().into();
        value["uses_barrier"] = program.uses_barrier().into();
    }
    value["state"] = state::settings(program);
    value["used_inputs"] = program.used_inputs().map(state::vector).collect();
    value["used_outputs"] = program.used_outputs().map(state::vector).collect();
    if program.target.isa().is_nvidia() {
        value["stack_bytes"] = program.stack_bytes().ok().into();
        value["program_header"] = program.program_header().ok().map(Vec::from).into();
    }
    value["emulator_faults"] = program.emulator_faults.iter().map(|it| it.name()).collect();
    if let Some(CopyShader { code, registers, stack_entries, .. }) = program.copy_shader {
        value["copy_shader"] =
            json!({ "code": code, "registers": registers, "stack_entries": stack_entries });
    }
    value
}

fn resource(resource: &Resource<'_>) -> Value {
    let mut value = json!({
        "name": resource.name,
        "kind": resource.kind.name(),
        "set": resource.set,
        "binding": resource.binding,
        "count": resource.count,
        "slot": resource.slot,
        "size": resource.size,
        "alignment": resource.alignment,
        "members": resource.members.iter().map(member).collect::<Value>(),
    });
    resource.location.inspect(|&location| value["location"] = location.into());
    value
}

fn member(member: &Member<'_>) -> Value {
    let mut value = json!({ "name": member.name, "offset": member.offset, "size": member.size });
    member.location.inspect(|&location| value["location"] = location.into());
    if !member.initial_value.is_empty() {
        value["initial_value"] = member.initial_value.into();
    }
    value
}

fn subroutine(subroutine: &Subroutine<'_>) -> Value {
    json!({ "uniform": subroutine.uniform, "name": subroutine.name, "index": subroutine.index })
}

fn capture(capture: &Capture<'_>) -> Value {
    json!({
        "name": capture.name,
        "location": capture.location,
        "component": capture.component,
        "components": capture.components,
        "stream": capture.stream,
        "buffer": capture.buffer,
        "offset": capture.offset,
        "address": capture.address(),
    })
}

fn variable(variable: &Variable<'_>) -> Value {
    json!({
        "name": variable.name,
        "location": variable.location,
        "component": variable.component,
        "locations": variable.locations,
        "per_patch": variable.per_patch,
    })
}
