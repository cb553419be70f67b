//! What the built-in variables that a shader uses say of its interface.

use super::globals::name_id;
use crate::error::Result;
use crate::front::glsl::built_ins::Role;
use crate::front::glsl::check::interface::ColorOutput;
use crate::front::glsl::code::Variable;
use crate::front::glsl::layouts::LayoutKind;
use crate::front::glsl::names::Name;
use crate::front::glsl::reader::Reader;
use crate::front::shared::built_in::BuiltIn;
use crate::front::shared::globals::{Global, Heritage};
use crate::interface::DepthBound;

impl Reader<'_, '_, '_> {
    pub(super) fn note_built_in_modes(&mut self, variable: &Variable) {
        let mut is_from_below = variable.is_used
            && variable.role() == Some(Role::Wired(BuiltIn::FragCoord))
            && !self.is_vulkan();
        for index in 0..self.layouts(variable.declared.qualifiers).len() {
            let (layout, modes) =
                (self.layouts(variable.declared.qualifiers)[index], &mut self.draft.shader.modes);
            match layout.kind {
                LayoutKind::Depth
                    if let Some(&bound) = DepthBound::ALL.get(layout.value as usize) =>
                {
                    modes.depth_bound = Some(bound)
                }
                LayoutKind::PixelCenterInteger => self.draft.habits.integer_pixel_centers = true,
                LayoutKind::ViewportRelative => modes.layer_viewport_relative = true,
                LayoutKind::OriginUpperLeft => is_from_below = false,
                _ => {}
            }
        }
        self.draft.shader.modes.origin_lower_left |= is_from_below;
    }

    pub(super) fn describe_built_in(
        &mut self,
        role: Role,
        name: Name,
        global: &mut Global,
    ) -> Result<()> {
        let qualifiers = &mut global.qualifiers;
        match role {
            Role::Wired(built_in) => {
                (qualifiers.built_in, global.heritage) = (Some(built_in), Heritage::Own)
            }
            Role::Color(way) => {
                // The second colour takes the place of the second target's.
                let used = self.variables.iter().filter(|it| it.is_used);
                let mut roles = used.filter_map(|it| it.role());
                let broadcasts =
                    way == ColorOutput::FragColor && !roles.any(|it| it == Role::SecondColor(way));
                (qualifiers.location, global.heritage) =
                    (Some(0), if broadcasts { Heritage::Broadcast } else { Heritage::Own })
            }
            Role::SecondColor(_) => {
                (qualifiers.location, qualifiers.blend_index, global.heritage) =
                    (Some(0), 1, Heritage::Own)
            }
            Role::Varying => {
                let front = match name {
                    _ if self.is_named(name, "gl_Color") => "gl_FrontColor",
                    _ if self.is_named(name, "gl_SecondaryColor") => "gl_FrontSecondaryColor",
                    _ => return Ok(()),
                };
                qualifiers.name = Some(name_id(self.name_of(front)?))
            }
            _ => {}
        }
        Ok(())
    }
}
