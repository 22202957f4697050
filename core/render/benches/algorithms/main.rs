//! Times core's CPU algorithms: `cargo bench --package claykiln-render --features criterion`.

mod inputs;

use claykiln_render::{
    batch::{Batches, Item, Merging},
    descriptor_delta::DescriptorDelta,
    renderer,
};
use claykiln_scene::{
    collision::{Query, Shape},
    demo::{self, shapes},
    environment::Environment,
    glam::{DMat4, DVec2, DVec3},
    spatial::{Bvh, Frustum},
    view::{Camera, Projection, View},
};
use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};

/// A walker's view, 200 m deep, from the middle of the ground.
fn walker() -> Camera {
    let projection = Projection::perspective(1.0, 0.1).with_far(200.0);
    Camera::look_at(2.0 * DVec3::Y, DVec3::new(7.0, 0.0, -9.0), DVec3::Y, projection)
}

fn culling(criterion: &mut Criterion) {
    let Camera { world_from_view, projection, .. } = walker();
    let view_from_world = DMat4::from(world_from_view.inverse());
    let frustum =
        Frustum::new(projection.clip_from_view(16.0 / 9.0) * view_from_world, DVec2::ZERO);
    let mut group = criterion.benchmark_group("cull");
    for count in [10_000, 1_000_000] {
        let boxes = inputs::boxes(count);
        let bvh = Bvh::new(&boxes);
        let id = |name| BenchmarkId::new(name, count);
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(id("build"), |timer| timer.iter(|| Bvh::new(&boxes)));
        group.bench_function(id("hierarchy"), |timer| timer.iter(|| bvh.cull(&frustum)));
        group.bench_function(id("every box"), |timer| {
            timer.iter(|| boxes.iter().filter(|bounds| frustum.may_see(bounds)).count());
        });
    }
}

/// As in `street`: about 2,000 of 4,096 textures are in view, and a few change in each frame.
fn descriptors(criterion: &mut Criterion) {
    let (mut array, mut first) = (DescriptorDelta::new(4096, 4096), 0);
    criterion.bench_function("descriptor delta", |timer| {
        timer.iter(|| {
            first += 4;
            array.list((first..first + 2000).map(|index: u32| index.wrapping_mul(1237) % 4096));
            (array.advance(), array.replay().count())
        });
    });
}

fn batching(criterion: &mut Criterion) {
    let item = |instance: u32| {
        let (pipeline, geometry) = (instance * 7 % 16, instance * 1237 % 1000);
        Item { pipeline, geometry, first_index: geometry * 300, index_count: 300, instance }
    };
    let items: Vec<_> = (0..20_000).map(item).collect();
    criterion.bench_function("batch 20,000 primitives", |timer| {
        timer.iter(|| Batches::in_any_order(items.clone(), Merging::MultiDraw));
    });
}

fn posing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pose and bound");
    for count in [100, 1000] {
        let scene = inputs::crowd(count);
        group.throughput(Throughput::Elements((count * inputs::JOINTS) as u64));
        group.bench_function(BenchmarkId::new("figures", count), |timer| {
            timer.iter(|| scene.bounds(0.5));
        });
    }
}

fn collision(criterion: &mut Criterion) {
    const OBJECTS: usize = 100_000;
    let scene = inputs::field(OBJECTS, shapes::cuboid([2.0; 3]));
    let ray = |origin| Query::new(Shape::ray(origin, DVec3::X, 50.0));
    let rays: Vec<_> = inputs::scattered(OBJECTS, 2).map(ray).collect();
    let mut group = criterion.benchmark_group("collide");
    for count in [1, 10_000] {
        group.bench_function(BenchmarkId::new("rays", count), |timer| {
            timer.iter(|| scene.collide(&rays[..count], 0.0));
        });
    }
}

fn drawing(criterion: &mut Criterion) {
    let size = [640, 360];
    let plaza = demo::scene("plaza").unwrap();
    let mut plaza_view = View::new(plaza.camera(plaza.cameras()[0], 0.0).unwrap(), size).plain();
    plaza_view.environment = demo::environment("plaza");
    let field = inputs::field(10_000, shapes::sphere(1.0, 24));
    let shots = [
        ("plaza", plaza, plaza_view),
        ("small triangles", field, View::new(walker(), size).plain()),
    ];
    let mut group = criterion.benchmark_group("reference");
    for (name, scene, view) in shots {
        group.bench_function(name, |timer| {
            timer.iter(|| claykiln_reference::render(&scene, &view).unwrap())
        });
    }
}

fn filtering(criterion: &mut Criterion) {
    criterion.bench_function("filter an environment", |timer| {
        timer.iter(|| Environment::from_fn(|direction| direction.abs()));
    });
}

fn importing(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("import");
    for (name, nodes, segments) in [("many nodes", 100_000, 8), ("large mesh", 1, 1000)] {
        let (file, buffer) = inputs::gltf(nodes, &shapes::sphere(1.0, segments));
        let load = || {
            claykiln_import::from_bytes(&file, |_| Ok(buffer.clone()), &Default::default()).unwrap()
        };
        group.throughput(Throughput::Bytes((file.len() + buffer.len()) as u64));
        group.bench_function(name, |timer| timer.iter(load));
    }
}

fn meshlets(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("meshlet");
    for segments in [64, 256] {
        let shape = shapes::torus(2.0, 1.0, segments);
        group.throughput(Throughput::Elements(shape.triangle_count() as u64));
        group.bench_function(BenchmarkId::new("triangles", shape.triangle_count()), |timer| {
            // A scene keeps its meshlets, so each round needs a new one.
            let fresh = || inputs::field(1, shape.clone());
            timer.iter_batched_ref(fresh, |scene| renderer::prepare(scene), BatchSize::LargeInput);
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for benchmarks in
        [culling, descriptors, batching, posing, collision, drawing, filtering, importing, meshlets]
    {
        benchmarks(&mut criterion);
    }
    criterion.final_summary();
}
