//! The modules that a Python source imports, read from its syntax tree.

use std::path::{Path, PathBuf};

use tree_sitter::{Node, Parser, Tree};

/// Stands for a module whose name is computed as the program runs.
const COMPUTED: &str = "?";

/// What one source imports, wherever in it the statements stand.
#[derive(Default)]
pub struct Imports {
    /// Dotted names. `from a import b` gives `a` and `a.b`.
    pub modules: Vec<String>,
    /// The folders that the source may add to `sys.path`, relative to its own. They are guessed
    /// from the strings in the call, as in `os.path.join(here, "..", "lib")`.
    folders: Vec<PathBuf>,
    /// The folders that it adds to `sys.path` by a plain relative name, such as `"lib"`. Python
    /// takes those from the working folder, which its author expects to be the program's own.
    pub relative_folders: Vec<PathBuf>,
}

impl Imports {
    pub fn of(source: &str) -> Self {
        let mut imports = Self::default();
        if let Some(tree) = parse(source) {
            descendants(tree.root_node()).for_each(|node| imports.add(node, source));
        }
        imports
    }

    fn add(&mut self, node: Node, source: &str) {
        let text = |node: Node| source.get(node.byte_range()).unwrap_or_default();
        let field = |name| node.child_by_field_name(name).map_or("", text);
        let strings = || {
            let strings = descendants(node).filter(|it| it.kind() == "string_content");
            strings.map(text)
        };
        let names = || {
            let names = Vec::from_iter(node.children_by_field_name("name", &mut node.walk()));
            let unaliased = |name: Node| text(name.child_by_field_name("name").unwrap_or(name));
            names.into_iter().map(unaliased)
        };
        match node.kind() {
            "import_statement" => self.modules.extend(names().map(str::to_owned)),
            "import_from_statement" => {
                let package = field("module_name");
                let dot = if package.ends_with('.') { "" } else { "." };
                let members = names().map(|name| format!("{package}{dot}{name}"));
                self.modules.extend(members.chain([package.to_owned()]));
            }
            // `from package import *` imports the modules that this lists.
            "assignment" if field("left") == "__all__" => {
                self.modules.extend(strings().map(|it| format!(".{it}")));
            }
            "call" => match field("function").rsplit('.').next() {
                Some("__import__" | "import_module" | "exec") => {
                    self.modules.extend(strings().map(str::to_owned));
                    self.modules.push(COMPUTED.to_owned());
                }
                _ if field("function").starts_with("sys.path.") => {
                    let named = PathBuf::from_iter(strings().map(|it| it.trim_matches('/')));
                    let arguments = node.child_by_field_name("arguments");
                    let last = arguments.and_then(|it| it.named_children(&mut it.walk()).last());
                    if last.is_some_and(|it| it.kind() == "string")
                        && strings().all(|it| !it.starts_with('/'))
                    {
                        self.relative_folders.push(named.clone());
                    }
                    // The call may climb with `dirname`, so two levels above are tried too.
                    for up in ["", "..", "../.."] {
                        self.folders.push(Path::new(up).join(&named));
                    }
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// The paths at which the modules could lie, relative to the source's folder or to one of the
    /// search path. They need not exist.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for module in &self.modules {
            let name = module.trim_start_matches('.');
            // In a relative import, each leading dot after the first goes up one folder.
            let levels_up = (module.len() - name.len()).saturating_sub(1);
            let mut path = PathBuf::from("../".repeat(levels_up));
            for part in name.split('.').filter(|part| !part.is_empty()) {
                path.push(part);
                files.extend([path.join("__init__.py"), path.with_extension("py")]);
            }
        }
        let elsewhere = |folder: &PathBuf| Vec::from_iter(files.iter().map(|it| folder.join(it)));
        let elsewhere = Vec::from_iter(self.folders.iter().flat_map(elsewhere));
        [files, elsewhere].concat()
    }
}

/// Whether running `source` would do more than import and define things.
pub fn is_script(source: &str) -> bool {
    let acts = |statement: Node| match statement.kind() {
        "expression_statement" => (statement.named_child(0))
            .is_some_and(|it| !matches!(it.kind(), "assignment" | "string")),
        "try_statement" | "if_statement" => {
            descendants(statement).any(|it| matches!(it.kind(), "call" | "print_statement"))
        }
        kind => ["for", "while", "with", "print"]
            .iter()
            .any(|it| kind.starts_with(it)),
    };
    parse(source).is_some_and(|tree| tree.root_node().named_children(&mut tree.walk()).any(acts))
}

fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    (parser.set_language(&tree_sitter_python::LANGUAGE.into())).ok()?;
    parser.parse(source, None)
}

/// `root` and all the named nodes below it, in the order of the text.
fn descendants(root: Node) -> impl Iterator<Item = Node> {
    let (mut pending, mut cursor) = (vec![root], root.walk());
    std::iter::from_fn(move || {
        let node = pending.pop()?;
        let first = pending.len();
        pending.extend(node.named_children(&mut cursor));
        pending[first..].reverse();
        Some(node)
    })
}
