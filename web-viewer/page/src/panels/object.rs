//! What the selected node is, and what each view made of it.

use claykiln_render::inspect::{Fate, FrameReport, InstanceReport, PixelReport, ViewReport};
use claykiln_scene::scene::{NodeId, Primitive, Scene};

use super::words::{count, facts, grouped, node_name, node_number, note};
use crate::{
    action::{Actions, Change},
    dom::{El, el},
    session::{Selection, Session},
};

pub fn listen(actions: &Actions) {
    actions.on_button("object", "data-go", |_| Some(Change::GoToSelection));
}

pub fn describe(session: Option<&Session>, report: Option<&FrameReport>) -> Vec<El> {
    let Some((session, selection)) = session.and_then(|it| Some((it, it.selection?))) else {
        return vec![
            el("h2").text("Nothing is selected"),
            note("Click the picture to see what drew a pixel."),
            note("Choose a node in the tree to see whether each view drew it, and if not, why."),
        ];
    };
    let (scene, node) = (&session.stage.scene, selection.node);
    let name = el("h2").text(node_name(scene, node));
    let mesh = scene.node(node).and_then(|node| node.mesh);
    let Some((mesh, primitives)) = mesh.and_then(|mesh| Some((mesh, scene.mesh(mesh)?))) else {
        let why = note("It has no mesh, so there is nothing of its own to draw.");
        return vec![name, facts(place(session, node)), why];
    };
    let go = el("button").attribute("data-go", "").attribute("title", "Fly to it (G)");
    let parts = count(primitives.len(), "primitive", "primitives");
    let mesh = ("Mesh", format!("{}, with {parts}", mesh.index()));
    let mut contents = vec![
        el("div.title").child(name).child(go.text("Go to")),
        facts(place(session, node).chain([mesh])),
    ];
    match report {
        Some(report) => {
            let own = report.subjects.iter().filter(|instance| instance.node == node.index());
            contents.extend(own.flat_map(|instance| describe_instance(instance, selection)));
            if selection.picked.is_none() && report.subjects.len() < primitives.len() {
                contents.push(note("Click the picture to ask about its other primitives."));
            }
        }
        None => {
            contents.push(facts(primitives.iter().map(|it| ("Material", material(scene, it)))));
            contents.push(note("The reference has no meshlets and no culling to explain."));
        }
    }
    contents
}

fn place(session: &Session, node: NodeId) -> impl Iterator<Item = (&'static str, String)> {
    let scene = &session.stage.scene;
    let parent = scene.node(node).and_then(|node| node.parent);
    let inside = parent.map(|parent| format!(", in {}", node_name(scene, parent)));
    let position = scene.world_from_node(node, session.timeline.time_s).map(|matrix| {
        let [x, y, z] = matrix.translation.to_array();
        ("Position", format!("{x:.2}, {y:.2}, {z:.2}"))
    });
    [("Node", format!("{}{}", node_number(scene, node), inside.unwrap_or_default()))]
        .into_iter()
        .chain(position)
}

fn material(scene: &Scene, primitive: &Primitive) -> String {
    let name = scene.material(primitive.material).and_then(|material| material.name.as_deref());
    named(primitive.material.index(), name)
}

fn named(index: usize, name: Option<&str>) -> String {
    name.map_or(index.to_string(), |name| format!("{index}, {name}"))
}

fn describe_instance(instance: &InstanceReport, selection: Selection) -> Vec<El> {
    let picked = selection.picked.filter(|(primitive, _)| *primitive == instance.primitive);
    let levels = count(instance.levels, "level", "levels");
    let mut pairs = vec![
        ("Material", named(instance.material, instance.material_name.as_deref())),
        ("Triangles", format!("{}, in {levels} of detail", grouped(instance.triangles))),
        ("Batch", instance.batch.clone()),
    ];
    pairs.extend(instance.pipeline.clone().map(|pipeline| ("Pipeline", pipeline)));
    pairs.extend(picked.and_then(|(_, pixel)| pixel).into_iter().flat_map(describe_pixel));
    let heading = el("h3").text(format!("Primitive {}", instance.primitive));
    [heading, facts(pairs)].into_iter().chain(instance.views.iter().map(describe_fate)).collect()
}

fn describe_pixel(pixel: PixelReport) -> [(&'static str, String); 2] {
    let PixelReport { meshlet, meshlet_triangles, lod, error } = pixel;
    let detail =
        if lod == 0 { "full detail".into() } else { format!("within {error:.4} of full detail") };
    let triangles = count(meshlet_triangles as usize, "triangle", "triangles");
    [
        ("Picked meshlet", format!("{meshlet}, of {triangles}")),
        ("Its LOD", format!("{lod}, {detail}")),
    ]
}

fn describe_fate(ViewReport { view, fate }: &ViewReport) -> El {
    let badge = match fate {
        _ if fate.is_drawn() => el("span.badge good").text("drawn"),
        Fate::IsTheMirror | Fate::CastsNoShadow | Fate::Empty => {
            el("span.badge note").text("left out")
        }
        _ => el("span.badge warn").text("culled"),
    };
    el("div.card")
        .attribute("data-view", view)
        .child(el("p").child(el("b").text(view)).child(badge))
        .child(el("p.note").text(fate))
}
