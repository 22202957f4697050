//! The contract of [`Backend`](claykiln_plan::backend::Backend), as tests on small hand-made plans.
//!
//! Each function takes a newly opened backend and panics if it misbehaves.
//! [`contract_tests!`](crate::contract_tests) makes a `#[test]` of every one.

mod compute;
mod indexed;
mod lifetime;
mod pipelines;
mod render;
mod script;
mod table;
mod targets;
mod textures;

pub use compute::*;
pub use indexed::*;
pub use lifetime::*;
pub use pipelines::*;
pub use render::*;
pub use script::{Script, read, request, words, write};
pub use table::*;
pub use targets::*;
pub use textures::*;

/// Defines one `#[test]` for each part of the contract, on the backend that `$open` gives.
/// The caller must depend on `pollster`.
#[macro_export]
macro_rules! contract_tests {
    ($open:expr) => {
        $crate::contract_parts!($crate::contract_tests, $open);
    };
    ($open:expr; $($name:ident),*) => {$(
        #[test]
        fn $name() {
            pollster::block_on($crate::contract::$name($open));
        }
    )*};
}

/// The same for the parts that only a device with a table of descriptors and 64-bit atomics can keep.
#[macro_export]
macro_rules! bindless_contract_tests {
    ($open:expr) => {
        $crate::contract_tests! {
            $open;
            wide_atomics_keep_the_largest_value,
            subgroups_come_with_wide_atomics,
            each_invocation_samples_its_own_table_slot,
            every_stage_reaches_volumes_cubes_and_blocks,
            long_runs_of_slots_are_written_and_blocks_follow_their_uploads,
            table_slots_are_reused_with_frames_in_flight
        }
    };
}

/// Calls the macro `$then` with `$open`, a semicolon, and the name of each part of the contract.
#[macro_export]
macro_rules! contract_parts {
    ($($then:ident)::+, $open:expr) => {
        $($then)::+! {
            $open;
            each_pass_sees_what_earlier_ones_wrote,
            clears_and_copies_touch_only_their_bytes,
            storage_images_are_written_sampled_and_read_back,
            indirect_dispatches_take_their_counts_from_a_compute_pass,
            each_colour_target_gets_its_own_output,
            only_timed_plans_report_their_passes,
            clip_y_is_up_within_the_viewport,
            clockwise_triangles_are_back_faces,
            indirect_draws_take_their_counts_from_a_compute_pass,
            the_greater_depth_wins_and_can_be_sampled,
            each_draw_has_its_own_render_state,
            indexed_draws_read_indices_that_a_compute_pass_wrote,
            a_pass_holds_a_hundred_thousand_draws,
            one_call_draws_many_commands_from_the_ring,
            shaders_read_all_of_their_own_plans_ring,
            blending_lays_colour_over_what_a_compute_pass_stored,
            fragments_discard_and_write_depth_that_later_ones_read,
            a_pass_with_no_draws_clears_its_targets,
            equal_requests_are_built_once,
            what_is_built_ahead_is_found_by_plans,
            a_later_pipeline_becomes_ready_and_draws,
            listing_a_later_pipeline_again_waits_for_it,
            a_later_pipeline_that_fails_is_an_error,
            uploads_reach_their_level_layer_and_rectangle,
            samplers_wrap_and_filter_as_described,
            frames_in_flight_keep_their_own_constants_and_uploads,
            ids_are_reused_while_their_old_resources_are_in_flight,
            large_uploads_arrive_whole,
            memory_levels_off_over_loads_and_unloads
        }
    };
}
