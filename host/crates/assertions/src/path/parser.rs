//! A recursive-descent parser for JSONPath. It makes one pass and does not backtrack.

use super::ast::{Operand, Operator, Predicate, Query, Segment, Selector};
use super::error::{PathError, SyntaxError};
use crate::json::Json;
use crate::limits::{MAX_PATH_DEPTH, MAX_PATTERN_BYTES};
use crate::number::check_exponent;

const WHITESPACE: [char; 4] = [' ', '\t', '\n', '\r'];
/// A token precedes the tokens that are its prefixes.
const OPERATORS: [(&str, Operator); 6] = [
    ("==", Operator::Equal),
    ("!=", Operator::NotEqual),
    ("<=", Operator::LessOrEqual),
    (">=", Operator::GreaterOrEqual),
    ("<", Operator::Less),
    (">", Operator::Greater),
];

type ParseResult<T> = Result<T, SyntaxError>;

pub fn parse_path(path: &str) -> Result<Query, PathError> {
    if path.len() > MAX_PATTERN_BYTES {
        return Err(PathError::TooLong);
    }
    let mut parser = Parser { remaining: path, depth: 0 };
    let result = parser.parse_root_query();
    result.map_err(|cause| PathError::Syntax { path: path.into(), cause, offset: path.len() - parser.remaining.len() })
}

struct Parser<'a> {
    remaining: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn consume_token(&mut self, token: &str) -> bool {
        self.remaining.strip_prefix(token).map(|remaining| self.remaining = remaining).is_some()
    }

    /// Consumes `token` and the whitespace around it. Consumes nothing if `token` is not next.
    fn consume_padded_token(&mut self, token: &str) -> bool {
        let after_token = self.remaining.trim_start_matches(WHITESPACE).strip_prefix(token);
        after_token.map(|remaining| self.remaining = remaining.trim_start_matches(WHITESPACE)).is_some()
    }

    fn consume_while(&mut self, predicate: impl Fn(char) -> bool) -> &'a str {
        let length = self.remaining.find(|character| !predicate(character)).unwrap_or(self.remaining.len());
        let (consumed, remaining) = self.remaining.split_at(length);
        self.remaining = remaining;
        consumed
    }

    fn consume_operator(&mut self) -> Option<Operator> {
        OPERATORS.into_iter().find(|(token, _)| self.consume_padded_token(token)).map(|(_, operator)| operator)
    }

    /// Parses the content between an opening bracket, which is already consumed, and `closing_token`.
    fn parse_enclosed<T>(
        &mut self,
        closing_token: &'static str,
        parse_content: impl FnOnce(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<T> {
        if self.depth == MAX_PATH_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        self.depth += 1;
        self.remaining = self.remaining.trim_start_matches(WHITESPACE);
        let content = parse_content(self)?;
        self.depth -= 1;
        self.remaining = self.remaining.trim_start_matches(WHITESPACE);
        self.consume_token(closing_token).then_some(content).ok_or(SyntaxError::ExpectedToken(closing_token))
    }

    fn parse_list<T>(
        &mut self,
        separator: &str,
        parse_item: impl Fn(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<Vec<T>> {
        let mut items = vec![parse_item(self)?];
        while self.consume_padded_token(separator) {
            items.push(parse_item(self)?);
        }
        Ok(items)
    }

    fn parse_root_query(&mut self) -> ParseResult<Query> {
        if !self.remaining.starts_with('$') {
            return Err(SyntaxError::ExpectedToken("$"));
        }
        let query = self.parse_query()?;
        self.remaining.is_empty().then_some(query).ok_or(SyntaxError::ExpectedSegment)
    }

    fn parse_query(&mut self) -> ParseResult<Query> {
        let is_relative = self.consume_token("@");
        if !is_relative && !self.consume_token("$") {
            return Err(SyntaxError::ExpectedQuery);
        }
        let mut segments = Vec::new();
        while let trimmed = self.remaining.trim_start_matches(WHITESPACE)
            && trimmed.starts_with(['.', '['])
        {
            self.remaining = trimmed;
            let is_descendant = self.consume_token("..");
            let selectors = if self.consume_token("[") {
                self.parse_enclosed("]", |parser| parser.parse_list(",", Self::parse_selector))?
            } else {
                if !is_descendant {
                    self.consume_token(".");
                }
                vec![self.parse_shorthand_selector()?]
            };
            segments.push(Segment { is_descendant, selectors });
        }
        Ok(Query { is_relative, segments })
    }

    fn parse_shorthand_selector(&mut self) -> ParseResult<Selector> {
        let is_name_character =
            |character: char| character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii();
        if self.remaining.starts_with(|first: char| is_name_character(first) && !first.is_ascii_digit()) {
            return Ok(Selector::Name(self.consume_while(is_name_character).into()));
        }
        self.consume_token("*").then_some(Selector::Wildcard).ok_or(SyntaxError::ExpectedName)
    }

    fn parse_selector(&mut self) -> ParseResult<Selector> {
        if self.consume_token("*") {
            return Ok(Selector::Wildcard);
        } else if self.consume_padded_token("?") {
            return self.parse_predicate().map(Selector::Filter);
        } else if self.remaining.starts_with(['\'', '"']) {
            return self.parse_string().map(Selector::Name);
        }
        let start = self.parse_optional_integer()?;
        if !self.consume_padded_token(":") {
            return start.map(Selector::Index).ok_or(SyntaxError::ExpectedSelector);
        }
        let end = self.parse_optional_integer()?;
        let step = if self.consume_padded_token(":") { self.parse_optional_integer()? } else { None };
        Ok(Selector::Slice { start, end, step: step.unwrap_or(1) })
    }

    fn parse_optional_integer(&mut self) -> ParseResult<Option<i64>> {
        let text = self.consume_while(|character| character == '-' || character.is_ascii_digit());
        match text.parse::<i64>() {
            Ok(value) if value.unsigned_abs() < 1 << 53 && value.to_string() == text => Ok(Some(value)),
            _ if text.is_empty() => Ok(None),
            _ => Err(SyntaxError::InvalidIndex),
        }
    }

    /// The literal follows JSON's syntax, except that it may use single quotes. It is converted to
    /// JSON and parsed as such.
    fn parse_string(&mut self) -> ParseResult<String> {
        let mut characters = self.remaining.chars();
        let quote = characters.next();
        let mut json = String::from('"');
        loop {
            match characters.next() {
                None => return Err(SyntaxError::UnclosedString),
                character if character == quote => break,
                Some('"') => json.push_str("\\\""),
                Some('\\') => match characters.next() {
                    Some('\'') if quote == Some('\'') => json.push('\''),
                    Some('"') if quote == Some('\'') => return Err(SyntaxError::InvalidString),
                    escaped => json.extend(std::iter::once('\\').chain(escaped)),
                },
                Some(character) => json.push(character),
            }
        }
        let text = serde_json::from_str(&(json + "\"")).map_err(|_| SyntaxError::InvalidString)?;
        self.remaining = characters.as_str();
        Ok(text)
    }

    fn parse_predicate(&mut self) -> ParseResult<Predicate> {
        let parse_conjunction =
            |parser: &mut Self| parser.parse_list("&&", Self::parse_basic_predicate).map(Predicate::All);
        self.parse_list("||", parse_conjunction).map(Predicate::Any)
    }

    fn parse_basic_predicate(&mut self) -> ParseResult<Predicate> {
        let is_negated = self.consume_padded_token("!");
        let predicate = if self.consume_token("(") {
            self.parse_enclosed(")", Self::parse_predicate)?
        } else if let Some(function) = ["match(", "search("].into_iter().find(|token| self.consume_token(token)) {
            self.parse_enclosed(")", |parser| {
                let text = parser.parse_operand()?;
                if !parser.consume_padded_token(",") {
                    return Err(SyntaxError::ExpectedToken(","));
                }
                Ok(Predicate::Pattern { text, pattern: parser.parse_operand()?, is_anchored: function == "match(" })
            })?
        } else if is_negated {
            Predicate::Exists(self.parse_query()?)
        } else {
            self.parse_comparison()?
        };
        Ok(if is_negated { Predicate::Not(Box::new(predicate)) } else { predicate })
    }

    /// A query without an operator after it is an existence test.
    fn parse_comparison(&mut self) -> ParseResult<Predicate> {
        if self.remaining.starts_with(['@', '$']) {
            let query = self.parse_query()?;
            let Some(operator) = self.consume_operator() else { return Ok(Predicate::Exists(query)) };
            return Ok(Predicate::Comparison(convert_to_operand(query)?, operator, self.parse_operand()?));
        }
        let left = self.parse_operand()?;
        let operator = self.consume_operator().ok_or(SyntaxError::ExpectedComparison)?;
        Ok(Predicate::Comparison(left, operator, self.parse_operand()?))
    }

    fn parse_operand(&mut self) -> ParseResult<Operand> {
        match self.remaining.chars().next() {
            Some('@' | '$') => convert_to_operand(self.parse_query()?),
            Some('\'' | '"') => self.parse_string().map(Operand::String),
            Some('-' | '0'..='9') => {
                let text = self.consume_while(|character| character.is_ascii_digit() || "+-.eE".contains(character));
                check_exponent(text)?;
                text.parse().map(Operand::Number).map_err(|_| SyntaxError::InvalidNumber)
            }
            _ if self.consume_token("true") => Ok(Operand::Keyword(Json::Bool(true))),
            _ if self.consume_token("false") => Ok(Operand::Keyword(Json::Bool(false))),
            _ if self.consume_token("null") => Ok(Operand::Keyword(Json::Null)),
            _ if self.consume_token("length(") => {
                Ok(Operand::Length(Box::new(self.parse_enclosed(")", Self::parse_operand)?)))
            }
            _ if self.consume_token("count(") => self.parse_enclosed(")", Self::parse_query).map(Operand::Count),
            _ if self.consume_token("value(") => self.parse_enclosed(")", Self::parse_query).map(Operand::Value),
            _ => Err(SyntaxError::ExpectedOperand),
        }
    }
}

fn convert_to_operand(query: Query) -> ParseResult<Operand> {
    if query.is_singular() { Ok(Operand::Value(query)) } else { Err(SyntaxError::NonSingularQuery) }
}
