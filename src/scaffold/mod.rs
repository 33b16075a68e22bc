//! New packages and new objects, which pass their checks and tests as they are written.

mod template;

use std::path::Path;

use template::{SCHEMAS, Values, module, scalar, template, title};

use crate::check::PLATFORM_SERIES;
use crate::describe::{self, Description, markdown, readme};
use crate::edit::{Draft, Reason, Refusal, check_key};
use crate::json::Json;
use crate::model::{self, Kind};
use crate::package::{Catalog, MANIFEST};

/// It leaves room for `-process` in the key of the process's agent.
const MAX_PROCESS_KEY: usize = 55;

pub struct NewPackage<'a> {
    pub key: Option<&'a str>,
    pub display_name: Option<&'a str>,
    pub license: Option<&'a str>,
    pub integration: bool,
    pub image: bool,
}

/// A kind of the catalog, by its name or that of its folder, plural or singular.
pub fn kind(name: &str) -> Result<Kind, Refusal> {
    let fold = |name: &str| name.to_lowercase().replace(['-', '_'], "");
    let kinds = Kind::ALL.iter().copied().filter(|kind| kind.is_in_catalog());
    let singular = |kind: Kind| if kind == Kind::WorkRule { "rule" } else { kind.name() };
    let found =
        kinds.clone().find(|kind| [kind.name(), kind.folder(), singular(*kind)].map(fold).contains(&fold(name)));
    found.ok_or_else(|| {
        let refusal = Reason::KindUnknown.because(format!("`{name}` is not a kind of object in the catalog"));
        let names: Vec<_> = kinds.map(Kind::name).collect();
        let meant = crate::suggest::closest(name, names.iter().copied());
        refusal.hint(
            meant.map_or_else(|| format!("the kinds are {}", names.join(", ")), |it| format!("did you mean `{it}`?")),
        )
    })
}

pub fn init(draft: &mut Draft, folder: &Path, new: &NewPackage) -> Result<(), Refusal> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let key = new.key.unwrap_or(&name);
    check_new_key(Kind::Process, key).map_err(|refusal| match new.key {
        Some(_) => refusal,
        None => refusal.hint("a package's key is the name of its folder"),
    })?;
    if key != name {
        return Err(
            Reason::ArgumentsConflict.because(format!("the key `{key}` must be the name of the folder, `{name}`"))
        );
    }
    if new.image && !new.integration {
        return Err(Reason::ArgumentsConflict.because("`--image` needs `--integration`, whose code the image holds"));
    }
    let display_name = new.display_name.map_or_else(|| title(key), str::to_owned);
    let line = |text: Option<String>| text.map(|text| text + "\n").unwrap_or_default();
    let values = Values::new(key, key)
        .with("title", scalar(&display_name))
        .with("heading", markdown::text(&display_name))
        .with("license", line(new.license.map(|license| format!("  license: {}", scalar(license)))))
        .with("engines", scalar(&format!("^{PLATFORM_SERIES}")))
        .with("pytest", line(new.integration.then(|| "      - run: pip install pytest ./integration".to_owned())));

    draft.confine(folder);
    let manifest = folder.join(MANIFEST);
    draft.create(&manifest, values.object(Kind::Package, template!("manifest")))?;
    draft.save(&draft.open(&manifest)?)?;
    add_object(draft, folder, &Catalog::default(), Kind::Process, key, &values)?;
    let mut files = vec![(".github/workflows/package.yml".to_owned(), template!("workflow"))];
    if new.integration {
        let (agent, code) = (format!("{key}-observer"), format!("integration/src/{}", module(key)));
        check_key(Kind::Agent, &agent)?;
        let values =
            Values::new(key, &agent).with("image", line(new.image.then(|| format!("    image: {agent}:0.1.0"))));
        create(draft, folder, Kind::Agent, &agent, values.object(Kind::Agent, template!("observer")))?;
        files.push(("integration/pyproject.toml".to_owned(), template!("pyproject.toml")));
        files.extend([(format!("{code}/__init__.py"), ""), (format!("{code}/observer.py"), template!("observer.py"))]);
    }
    if new.image {
        files.extend([
            ("Dockerfile".to_owned(), template!("Dockerfile")),
            (".dockerignore".to_owned(), template!("dockerignore")),
        ]);
    }
    for (name, text) in [(".gitignore", template!("gitignore")), (readme::NAME, template!("readme"))] {
        files.extend((!draft.exists(&folder.join(name))).then(|| (name.to_owned(), text)));
    }
    files.into_iter().try_for_each(|(name, text)| draft.create(&folder.join(name), values.fill(text)))?;
    add_schemas(draft, folder)?;
    let description = Description::of(&draft.workspace(folder))?;
    readme::write(draft, &description)
}

/// Adds to the package around `place`. A calendar starts with `year`.
pub fn add(draft: &mut Draft, place: &Path, kind: Kind, key: &str, year: i32) -> Result<(), Refusal> {
    check_new_key(kind, key)?;
    let workspace = draft.workspace(place);
    let index = describe::selected(&workspace)?;
    let (package, catalog) = (&workspace.packages[index], workspace.catalog(index));
    if let Some(taken) = catalog.all(kind).find(|object| object.key.as_str() == key) {
        let refusal = Reason::ObjectExists.because(format!("there is already a {} `{key}`", kind.name()));
        return Err(refusal.in_file(taken.source.document.file().path()));
    }
    draft.confine(&package.folder);
    add_object(
        draft,
        &package.folder,
        &catalog,
        kind,
        key,
        &Values::new(&package.key, key).with("year", year.to_string()),
    )?;
    add_schemas(draft, &package.folder)?;
    // While another file is broken the section cannot be made, and that is no reason to refuse this one.
    match Description::of(&draft.workspace(place)) {
        Ok(description) if readme::has_section(draft, &package.folder) => readme::write(draft, &description),
        _ => Ok(()),
    }
}

/// Stricter than the platform, so that the key also serves in the names that are made from it.
fn check_new_key(kind: Kind, key: &str) -> Result<(), Refusal> {
    let (signs, rule, max) = match kind {
        Kind::Skill => ("-_.", "digits, `-`, `_` and `.`", 100),
        Kind::Process => ("-", "digits and `-`", MAX_PROCESS_KEY),
        _ => ("-", "digits and `-`", 63),
    };
    let is_letter = |it: char| it.is_ascii_lowercase();
    if key.starts_with(is_letter)
        && key.len() <= max
        && key.chars().all(|it| is_letter(it) || it.is_ascii_digit() || signs.contains(it))
    {
        return check_key(kind, key);
    }
    let rule = format!("at most {max} lower-case letters, {rule}, starting with a letter");
    Err(Reason::SchemaViolation.because(format!("`{key}` cannot be the key, which takes {rule}")))
}

/// A process comes with the agent that it acts as, the role that owns it and a scenario, unless they exist.
fn add_object(
    draft: &mut Draft,
    folder: &Path,
    catalog: &Catalog,
    kind: Kind,
    key: &str,
    values: &Values,
) -> Result<(), Refusal> {
    let spec =
        template::spec(kind).ok_or_else(|| Reason::KindUnknown.because(format!("no {} can be added", kind.name())))?;
    create(draft, folder, kind, key, values.object(kind, spec))?;
    if kind != Kind::Process {
        return Ok(());
    }
    for (kind, key) in [(Kind::Agent, format!("{key}-process")), (Kind::Role, format!("{key}-owner"))] {
        if catalog.get(kind, &key).is_none() {
            add_object(draft, folder, catalog, kind, &key, &Values::new("", &key))?;
        }
    }
    let test = folder.join(format!("tests/{key}.test.yaml"));
    if draft.exists(&test) { Ok(()) } else { draft.create(&test, values.test()) }
}

fn create(draft: &mut Draft, folder: &Path, kind: Kind, key: &str, text: String) -> Result<(), Refusal> {
    let path = folder.join(kind.folder()).join(format!("{key}.yaml"));
    draft.create(&path, text)?;
    draft.save(&draft.open(&path)?)
}

/// Those that an earlier release wrote are brought up to date. Any other file is its author's.
fn add_schemas(draft: &mut Draft, folder: &Path) -> Result<(), Refusal> {
    for (name, schema) in model::schemas() {
        let (path, text) = (folder.join(SCHEMAS).join(name), format!("{schema}\n"));
        let found = draft.file(&path).ok().and_then(|file| serde_json::from_str::<Json>(file.text()).ok());
        if !draft.exists(&path) {
            draft.create(&path, text)?;
        } else if found.is_some_and(|found| found["title"] == schema["title"] && found != schema) {
            draft.replace(&path, text)?;
        }
    }
    Ok(())
}
