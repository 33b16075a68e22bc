//! The routes of the platform that `pull` reads, served from the lines of an export.

use serde_json::{Value, json};

use super::loopback::{Reply, Request};
use super::{TOKEN, WORKSPACE};

/// So few that most pages of a journal end inside a record.
const ENTRIES_A_PAGE: usize = 17;
const CURSOR: &str = "a+b/c=&";

pub struct Instances(pub Vec<Value>);

impl Instances {
    pub fn answer(&self, request: &Request) -> Reply {
        if request.authorization != Some(format!("Bearer {TOKEN}")) {
            return Reply::error(401, "invalid_credentials");
        }
        let route = request.path.strip_prefix("/api/v1/").filter(|_| request.method == "GET");
        route.and_then(|route| self.route(route, request)).unwrap_or_else(|| Reply::error(404, "not_found"))
    }

    fn route(&self, route: &str, request: &Request) -> Option<Reply> {
        let line = |id: &str| self.0.iter().find(|line| line["id"] == id);
        let one =
            |body| if request.query.is_empty() { Reply::json(body) } else { Reply::error(400, "invalid_request") };
        Some(match route.split('/').collect::<Vec<_>>()[..] {
            ["process-instances"] => {
                let filters = ["definitionKey", "status", "workspaceId"];
                let fits = |it: &Value| {
                    filters.iter().all(|key| request.query.get(*key).is_none_or(|value| it[key] == *value))
                };
                page(request, &filters, 200, 2, self.0.iter().map(instance).filter(fits).collect())
            }
            ["process-instances", id] => one(instance(line(id)?)),
            ["process-instances", id, "journal"] => page(request, &[], 200, ENTRIES_A_PAGE, entries(line(id)?)),
            ["process-definitions", name] => {
                let is_it = |it: &&Value| {
                    name == format!("{}@{}", it["definitionKey"].as_str().unwrap(), it["definitionVersion"])
                };
                let line = self.0.iter().find(is_it)?;
                one(
                    json!({"spec": line["spec"], "engineRevision": line["engineRevision"], "package": {"key": "billing"}}),
                )
            }
            ["calendars", name] => one(json!({"spec": self.0.iter().find_map(|line| line["calendars"].get(name))?})),
            ["packages", "billing", "settings"] => one(
                json!({"schema": {"properties": {"limit": {"default": 1}, "desk": {"default": "main"}}}, "version": 2}),
            ),
            ["packages", "billing", "settings", "versions"] => {
                let versions = [2, 1].map(|version| json!({"version": version, "values": {"limit": version * 10}}));
                page(request, &[], 100, 1, versions.into())
            }
            _ => return None,
        })
    }
}

fn page(request: &Request, filters: &[&str], largest: usize, size: usize, items: Vec<Value>) -> Reply {
    if request.query.keys().any(|key| !["limit", "cursor"].iter().chain(filters).any(|known| known == key)) {
        return Reply::error(400, "invalid_request");
    }
    if !(1..=largest).contains(&request.query.get("limit").map_or(50, |limit| limit.parse().unwrap())) {
        return Reply::error(422, "invalid_limit");
    }
    let Some(from) = request.query.get("cursor").map_or(Some(0), |it| it.strip_prefix(CURSOR)?.parse().ok()) else {
        return Reply::error(422, "invalid_cursor");
    };
    let to = items.len().min(from + size);
    Reply::json(json!({"items": items[from..to], "nextCursor": (to < items.len()).then(|| format!("{CURSOR}{to}"))}))
}

fn instance(line: &Value) -> Value {
    let keys = ["id", "definitionKey", "definitionVersion", "instanceKey", "status", "outcome", "data", "startedAt"];
    let mut instance: Value = keys.into_iter().map(|key| (key, line[key].clone())).collect();
    (instance["workspaceId"], instance["stages"]) = (WORKSPACE.into(), json!([]));
    instance["updatedAt"] = line["journal"].as_array().unwrap().len().to_string().into();
    instance
}

fn entries(line: &Value) -> Vec<Value> {
    let mut entries = Vec::new();
    for record in line["journal"].as_array().unwrap() {
        let mut add = |kind, element: &Value, data: Value| {
            entries.push(json!({"seq": record["seq"], "at": record["input"]["at"], "kind": kind, "element": element, "data": data}))
        };
        let mut input = record.as_object().unwrap().clone();
        input.retain(|key, _| !["seq", "decisions", "intents"].contains(&&**key));
        add("input", &Value::Null, input.into());
        for decision in record["decisions"].as_array().unwrap() {
            let mut data = decision.as_object().unwrap().clone();
            let [kind, element] = ["kind", "element"].map(|key| data.remove(key).unwrap());
            data.insert("decision".into(), kind);
            add("transition", &element, data.into());
        }
        for intent in record["intents"].as_array().unwrap() {
            let mut data = intent.as_object().unwrap().clone();
            let kind = data.remove("kind").unwrap();
            data.extend([("intent".into(), kind), ("executed".into(), true.into())]);
            add("intent", &intent["element"], data.into());
        }
    }
    entries
}
