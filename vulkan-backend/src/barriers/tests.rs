use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const A: Resource = Resource::Buffer(BufferId(0));
const B: Resource = Resource::Buffer(BufferId(1));
const C: Resource = Resource::Buffer(BufferId(2));
const IMAGE: ImageId = ImageId(0);

fn step(planner: &mut Planner, uses: &[(Stage, Resource, Access)]) -> Option<Barrier> {
    for &(stage, resource, access) in uses {
        planner.uses(Stages::of(&[stage]), resource, access);
    }
    planner.start_step().cloned()
}

fn between(from: &[Stage], to: &[Stage]) -> Option<Barrier> {
    Some(Barrier { from: Stages::of(from), to: Stages::of(to), transitions: Vec::new() })
}

fn layouts(barrier: Option<Barrier>) -> Vec<[vk::ImageLayout; 2]> {
    let transitions = barrier.unwrap_or_default().transitions;
    transitions.iter().map(|change| [change.old, change.new]).collect()
}

#[test]
fn independent_passes_overlap_and_then_share_one_barrier() {
    use {Access::*, Stage::*};
    let planner = &mut Planner::new();
    assert_eq!(step(planner, &[(Compute, C, Read), (Compute, A, Write)]), None);
    assert_eq!(step(planner, &[(Compute, C, Read), (Compute, B, Write)]), None);
    assert_eq!(step(planner, &[(Compute, A, Read)]), between(&[Compute], &[Compute]));
    assert_eq!(step(planner, &[(Compute, B, Read)]), None);
}

#[test]
fn the_conflicts_of_one_step_merge() {
    use Stage::*;
    let planner = &mut Planner::new();
    step(planner, &[(Transfer, A, Access::TransferWrite)]);
    step(planner, &[(Compute, B, Access::Write)]);
    assert_eq!(
        step(planner, &[(Draw, A, Access::Read), (Indirect, B, Access::Indirect)]),
        between(&[Transfer, Compute], &[Draw, Indirect])
    );
}

#[test]
fn a_storage_image_changes_its_layout_once() {
    use vk::ImageLayout as Layout;
    let planner = &mut Planner::new();
    planner.create(IMAGE.into(), Some(ImageUse::Storage));
    let cleared = step(planner, &[(Stage::Transfer, IMAGE.into(), Access::TransferWrite)]);
    assert_eq!(layouts(cleared), [[Layout::UNDEFINED, Layout::GENERAL]]);
    assert_eq!(
        step(planner, &[(Stage::Compute, IMAGE.into(), Access::Read)]),
        between(&[Stage::Transfer], &[Stage::Compute])
    );
}

#[test]
fn a_published_texture_is_free_to_read_and_its_next_upload_waits_for_every_shader() {
    use vk::ImageLayout as Layout;
    let planner = &mut Planner::new();
    let upload = [(Stage::Transfer, IMAGE.into(), Access::TransferWrite)];
    planner.create(IMAGE.into(), Some(ImageUse::Texture));
    step(planner, &upload);
    planner.publish(IMAGE.into());
    let published = [Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL];
    assert_eq!(layouts(step(planner, &[])), [published]);
    assert_eq!(step(planner, &[(Stage::Draw, IMAGE.into(), Access::Read)]), None);

    let again = step(planner, &upload).unwrap().transitions[0];
    assert_eq!(again.from, Stages::of(&[Stage::Compute, Stage::Draw]));
    assert_eq!(again.old, Layout::SHADER_READ_ONLY_OPTIMAL, "the old texels are kept");
}

#[test]
fn an_upload_to_a_buffer_in_the_table_stands_between_all_shaders_before_and_after() {
    use Stage::*;
    let planner = &mut Planner::new();
    step(planner, &[(Transfer, A, Access::TransferWrite)]);
    planner.enters_table(BufferId(0));
    assert_eq!(step(planner, &[]), between(&[Transfer], &[Compute, Draw]));

    for _ in 0..2 {
        // This barrier orders the shaders so far, but not those of the step that follows it.
        step(planner, &[(Compute, B, Access::Write), (Draw, C, Access::Write)]);
        step(planner, &[(Transfer, B, Access::TransferRead), (Transfer, C, Access::TransferRead)]);
        step(planner, &[]);
        planner.uploads(A);
        let before = step(planner, &[]).unwrap();
        assert!(before.from.contains(Compute) && before.from.contains(Draw));
        planner.publish(A);
        assert_eq!(step(planner, &[]), between(&[Transfer], &[Compute, Draw]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    /// The oracle keeps every use and every barrier, and searches them all.
    #[test]
    fn there_is_a_barrier_exactly_where_a_conflict_is_not_yet_ordered(
        steps in prop::collection::vec(
            (0..Stage::COUNT, prop::collection::btree_map(0..5u32, any::<bool>(), 0..3)),
            1..40,
        ),
    ) {
        let planner = &mut Planner::new();
        let mut barriers: Vec<Barrier> = Vec::new();
        for (now, (stage, buffers)) in steps.iter().enumerate() {
            // For each buffer, the steps back to its last write that this one must follow.
            let mut conflicts = Vec::new();
            for (buffer, &writes) in buffers {
                for (then, (_, used)) in steps[..now].iter().enumerate().rev() {
                    let Some(&wrote) = used.get(buffer) else { continue };
                    conflicts.extend((writes || wrote).then_some(then));
                    if wrote {
                        break;
                    }
                }
            }
            let stage = Stage::ALL[*stage];
            let all_are_ordered = |barriers: &[Barrier]| conflicts.iter().all(|&then| {
                let earlier = Stage::ALL[steps[then].0];
                barriers[then + 1..].iter().any(|it| it.from.contains(earlier) && it.to.contains(stage))
            });

            let uses = Vec::from_iter(buffers.iter().map(|(&buffer, &writes)| {
                (stage, BufferId(buffer).into(), if writes { Access::Write } else { Access::Read })
            }));
            let barrier = step(planner, &uses);
            prop_assert_eq!(barrier.is_none(), all_are_ordered(&barriers));
            barriers.push(barrier.unwrap_or_default());
            prop_assert!(all_are_ordered(&barriers));
        }
    }
}
