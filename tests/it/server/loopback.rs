//! A small HTTP server that keeps the requests it was sent.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

pub struct Loopback {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub method: String,
    /// The path and the query, as sent.
    pub target: String,
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub authorization: Option<String>,
    pub body: Value,
}

pub struct Reply {
    status: u16,
    headers: String,
    body: String,
    /// The connection is closed after this share of the reply.
    cut_at: Option<f32>,
}

impl Reply {
    pub fn text(status: u16, body: impl ToString) -> Self {
        Self { status, headers: String::new(), body: body.to_string(), cut_at: None }
    }

    pub fn json(body: Value) -> Self {
        Self::text(200, body)
    }

    pub fn error(status: u16, code: &str) -> Self {
        Self::text(status, json!({"error": {"code": code, "message": "no", "details": {}, "requestId": "r"}}))
    }

    pub fn header(self, name: &str, value: &str) -> Self {
        Self { headers: format!("{}{name}: {value}\r\n", self.headers), ..self }
    }

    pub fn cut_at(self, share: f32) -> Self {
        Self { cut_at: Some(share), ..self }
    }
}

impl Loopback {
    pub fn start(answer: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (server.requests.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (requests, answer) = (requests.clone(), answer.clone());
                thread::spawn(move || serve(&stream, &requests, &*answer));
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

/// Ends when either side hangs up.
fn serve(mut stream: &TcpStream, requests: &Mutex<Vec<Request>>, answer: &dyn Fn(&Request) -> Reply) -> Option<()> {
    let mut reader = BufReader::new(stream);
    loop {
        let mut request = read(&mut reader)?;
        let mut all = requests.lock().unwrap();
        request.number = all.len();
        all.push(request.clone());
        drop(all);
        let Reply { status, headers, body, cut_at } = answer(&request);
        let text = format!("HTTP/1.1 {status} X\r\ncontent-length: {}\r\n{headers}\r\n{body}", body.len());
        if let Some(share) = cut_at {
            return stream.write_all(&text.as_bytes()[..(text.len() as f32 * share) as usize]).ok();
        }
        stream.write_all(text.as_bytes()).ok()?;
    }
}

fn read(reader: &mut BufReader<&TcpStream>) -> Option<Request> {
    let head: Vec<_> = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let [method, target, _] = head.first()?.split(' ').collect::<Vec<_>>()[..] else { return None };
    let header = |name: &str| {
        let mut fields = head.iter().filter_map(|line| line.split_once(": "));
        fields.find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_owned())
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let decoded = |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8().unwrap().into_owned();
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    Some(Request {
        number: 0,
        method: method.to_owned(),
        target: target.to_owned(),
        path: path.to_owned(),
        query: pairs.map(|(name, value)| (name.to_owned(), decoded(value))).collect(),
        authorization: header("authorization"),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
