//! Joins a shader and what it imports into one plain WGSL module.

use std::{
    borrow::Cow,
    collections::HashMap,
    fmt::Write,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use claykiln_plan::{ShaderCode, ShaderError};
use wesl::{
    CompileOptions, Feature, ModulePath, NoMangler, ResolveError, Resolver,
    syntax::{AddressSpace, DeclarationKind, GlobalDeclaration},
};

use super::{Features, Shader, Variant, registry};

/// The functions that a material graph's code replaces.
const GRAPH_FUNCTIONS: [&str; 2] = ["graph_offset", "graph_surface"];

/// Every module, with the one of this name as the root. Names are not mangled, so that a plan can bind by them:
/// two modules define one name only where no shader imports both.
struct Sources(&'static str);

impl Resolver for Sources {
    fn resolve_source<'a>(&'a self, path: &ModulePath) -> Result<Cow<'a, str>, ResolveError> {
        let source = registry::module(path.last().unwrap_or(self.0));
        let missing = || ResolveError::ModuleNotFound(path.clone(), "not in the library".into());
        source.map(Cow::Borrowed).ok_or_else(missing)
    }
}

/// The variant's code, which every renderer of a process shares. It is composed once, while any other
/// thread that asks for it waits.
pub(super) fn code(variant: Variant) -> Result<Arc<ShaderCode>, ShaderError> {
    type Cell = Arc<OnceLock<Result<Arc<ShaderCode>, ShaderError>>>;
    static CELLS: LazyLock<Mutex<HashMap<Variant, Cell>>> = LazyLock::new(Mutex::default);
    let cell =
        CELLS.lock().unwrap_or_else(PoisonError::into_inner).entry(variant).or_default().clone();
    cell.get_or_init(|| compose(variant).map(Arc::new)).clone()
}

fn compose(Variant { shader, features }: Variant) -> Result<ShaderCode, ShaderError> {
    let &Shader { name, module, varied, .. } = shader;
    let name =
        (features & varied).iter_names().fold(name.to_owned(), |name, (on, _)| name + " " + on);
    let flags = Features::all()
        .iter_names()
        .map(|(name, flag)| (name.into(), features.contains(flag).into()));
    let options = CompileOptions {
        // naga validates the result, and knows its own extensions.
        validate: false,
        features: wesl::Features { default: Feature::Error, flags: flags.collect() },
        ..CompileOptions::default()
    };
    let joined = wesl::compile(&ModulePath::new_root(), &Sources(module), &NoMangler, &options)
        .map_err(|problem| ShaderError::new(&name, problem.to_string()))?;
    let extension =
        if features.contains(Features::BINDLESS) { "enable wgpu_binding_array;\n" } else { "" };
    let declarations = joined.syntax.global_declarations.iter().map(|declaration| &**declaration);
    let (tail, head): (Vec<_>, _) = declarations.partition(|declaration| {
        matches!(declaration, GlobalDeclaration::Function(function)
            if GRAPH_FUNCTIONS.contains(&function.ident.name().as_str()))
    });
    ShaderCode::from_parts(&name, &(extension.to_owned() + &printed(&head)), printed(&tail))
}

/// Prints declarations, and numbers each resource that has no binding yet. Only what the entry points
/// use is left by then, so no shader lists its bindings by hand.
fn printed(declarations: &[&GlobalDeclaration]) -> String {
    let mut declarations: Vec<_> = (declarations.iter())
        .map(|declaration| (declaration.to_string(), needs_binding(declaration)))
        .collect();
    // The same text each time, so that drivers find it in their caches.
    declarations.sort_unstable();
    let (mut wgsl, mut bindings) = (String::new(), 0..);
    for (text, needs_binding) in declarations {
        if let Some(binding) = needs_binding.then(|| bindings.next()).flatten() {
            _ = write!(wgsl, "@group(0) @binding({binding}) ");
        }
        _ = writeln!(wgsl, "{text}");
    }
    wgsl
}

fn needs_binding(declaration: &GlobalDeclaration) -> bool {
    let GlobalDeclaration::Declaration(variable) = declaration else { return false };
    let is_resource = matches!(
        variable.kind,
        DeclarationKind::Var(None | Some((AddressSpace::Uniform | AddressSpace::Storage, _)))
    );
    is_resource && variable.attributes.is_empty()
}
