import Testing

@testable import MortalCheck

/// The index of some Swift source that is in no file, for tests of a single stage.
struct IndexedSource {
  let project: Project

  init(_ source: String) {
    let facts = SwiftExtractor.facts(of: Array(source.utf8))
    project = Project([ParsedSource(path: "App.swift", facts: facts)])
  }

  func type(_ name: Name) throws -> TypeEntity {
    try #require(project.types.first { $0.name == name })
  }

  func property(_ name: Name, of owner: Name) throws -> Property {
    try #require(try type(owner).property(name))
  }

  /// - Parameter spelling: As in `Screen.open(_:)`.
  func function(_ spelling: String) throws -> Function {
    try #require(project.files[0].functions.first { project.spelling(of: $0) == spelling })
  }

  /// A builder that stands at the first instruction of a function.
  func builder(in spelling: String) throws -> GraphBuilder {
    GraphBuilder(Frame(try function(spelling)))
  }

  func value(of property: Property) -> Value {
    let type = project.resolve(property.fact.type, in: property.owner, file: property.file)
    return Value(type: type, property: property, name: property.name)
  }
}

extension Call {
  init(_ name: Name, _ arguments: KeyValuePairs<Name, Value> = [:]) {
    self.init(name: name, arguments: arguments.map { Operand(label: $0.key, value: $0.value) })
  }
}

extension Value {
  static var nothing: Value { Value(meaning: .constant(.nothing)) }
}
