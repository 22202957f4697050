//! A fountain in a window, whose drops are added, moved and removed in every frame:
//! `cargo run --example window`.

use std::{collections::VecDeque, error::Error, sync::Arc, time::Instant};

use claykiln::{
    Renderer, Vsync,
    glam::{DVec3, UVec2, Vec3, dvec3, vec3},
    scene::{
        Geometry, Light, LightKind, Material, MaterialId, MeshId, Node, NodeId, Primitive, Scene,
        SceneError,
    },
    view::{Background, Camera, Projection, View},
};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};

type Outcome = Result<(), Box<dyn Error>>;

const DROPS_A_SECOND: f64 = 300.0;
const LIFE_S: f64 = 2.0;

struct Fountain {
    scene: Scene,
    paint: MaterialId,
    drop: MeshId,
    lamp: NodeId,
    /// Each drop's node and its number, oldest first.
    drops: VecDeque<(NodeId, u32)>,
}

impl Fountain {
    fn new() -> Result<Self, SceneError> {
        let mut scene = Scene::new();
        let corners = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
        let corners = corners.map(|corner| 0.06 * Vec3::from(corner)).into();
        let shape =
            scene.add_geometry(Geometry::new(corners, vec![0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2]))?;
        let paint = scene.add_material(Material::default())?;
        let drop = scene.add_mesh([Primitive::new(shape, paint)])?;
        let lamp = scene.add_node(Node::at(dvec3(1.0, 2.0, 2.0)))?;
        Ok(Self { scene, paint, drop, lamp, drops: VecDeque::new() })
    }

    fn advance(&mut self, time_s: f64) -> Result<(), SceneError> {
        let age_s = |number: u32| time_s - f64::from(number) / DROPS_A_SECOND;
        let next = self.drops.back().map_or(0, |&(_, number)| number + 1);
        for number in (next..).take_while(|&number| age_s(number) >= 0.0) {
            self.drops
                .push_back((self.scene.add_node(Node::default().with_mesh(self.drop))?, number));
        }
        while let Some((node, _)) =
            self.drops.pop_front_if(|&mut (_, number)| age_s(number) > LIFE_S)
        {
            self.scene.remove_node(node)?;
        }
        for &(node, number) in &self.drops {
            let (age_s, (sin, cos)) = (age_s(number), (2.4 * f64::from(number)).sin_cos());
            self.scene.set_transform(node, age_s * dvec3(cos, 3.0 * (LIFE_S - age_s), sin))?;
        }
        let pulse = 0.5 + 0.5 * time_s.sin() as f32;
        self.scene.set_material(
            self.paint,
            Material::plain(vec3(0.9, 0.1 + 0.4 * pulse, 0.05), 0.0, 0.4),
        )?;
        self.scene.set_light(self.lamp, Some(Light::new(LightKind::Point, Vec3::ONE, 20.0 * pulse)))
    }
}

struct App {
    fountain: Fountain,
    view: View,
    shown: Option<(Arc<Window>, Renderer)>,
    start: Instant,
    outcome: Outcome,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Outcome {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("Fountain"))?);
        let size = UVec2::from_array(window.inner_size().into());
        let renderer = Renderer::in_window(window.clone(), size, Vsync::On, &Default::default())?;
        (self.view.size, self.shown) = (size, Some((window, renderer)));
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Outcome {
        let Some((window, renderer)) = &mut self.shown else { return Ok(()) };
        match *event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(size) => {
                renderer.resize_window([size.width, size.height]);
                self.view.size = UVec2::from_array(size.into()).max(UVec2::ONE);
            }
            WindowEvent::RedrawRequested => {
                self.fountain.advance(self.start.elapsed().as_secs_f64())?;
                renderer.submit(&self.fountain.scene, &self.view)?;
                window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let outcome = self.open(events);
        self.stop_on_error(events, outcome);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let outcome = self.handle(events, &event);
        self.stop_on_error(events, outcome);
    }

    /// The renderer must go while there is still a connection to the display.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shown = None;
    }
}

fn main() -> Outcome {
    let lens = Projection::perspective(0.8, 0.1);
    let camera = Camera::look_at(dvec3(0.0, 2.5, 6.0), 1.5 * DVec3::Y, DVec3::Y, lens);
    let mut view = View::new(camera, UVec2::ONE);
    view.background = Background::Color([20, 24, 32]);
    let (fountain, start) = (Fountain::new()?, Instant::now());
    let mut app = App { fountain, view, shown: None, start, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
