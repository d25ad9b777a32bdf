/// The facts of one source file, and its path.
struct ParsedSource: Sendable {
  let path: String
  let facts: FileFacts
  var isInTestFolder = false
}

/// The index of a whole project: its types, with their extensions, members and ancestors.
///
/// Neither the index nor its entities change once it is built. A later stage stores what it learns
/// in tables of its own.
final class Project {
  let files: [SourceFile]
  /// The declared types, and a placeholder for each name that may be a type from outside the
  /// project.
  let types: [TypeEntity]
  /// The number of functions and of properties, for tables that are indexed by their `number`.
  let functionCount: Int
  let propertyCount: Int

  private let lookup: TypeLookup
  private let externals: [Name: TypeEntity]
  private let globals: [Name: TypeEntity.Members]
  private let addedMethods: [Name: [Function]]
  private let methodNames: Set<Name>
  private let functionAliases: Set<Name>
  private let spellings: [Name: String]
  private let mentionCounts: [Name: Int]

  init(_ sources: [ParsedSource]) {
    let builder = IndexBuilder(sources)
    files = builder.files
    types = builder.types
    functionCount = builder.functionCount
    propertyCount = builder.propertyCount
    lookup = builder.lookup
    externals = builder.externals
    globals = builder.globals
    addedMethods = builder.addedMethods
    methodNames = builder.methodNames
    functionAliases = builder.functionAliases
    spellings = builder.spellings
    mentionCounts = builder.mentionCounts
  }

  deinit { IndexBuilder.breakCycles(in: types, files) }

  // MARK: Types

  /// The type that a reference means, when it is written in a type's scope and in a file.
  func resolve(_ reference: TypeReference, in scope: TypeEntity?, file: SourceFile) -> ValueType {
    lookup.resolve(reference, in: scope, file: file) { externals[$0] }
  }

  /// The type that a reference means, when it is written in a function.
  func resolve(_ reference: TypeReference, in function: Function) -> ValueType {
    resolve(reference, in: function.owner, file: function.file)
  }

  /// The placeholder for a type that is listed in ``FrameworkClasses/impliedTypes``.
  func frameworkType(_ name: String) -> TypeEntity? { externals[Name(name)] }

  /// The classes that a name in a nib may mean: those nearest to the nib's folder.
  ///
  /// - Parameter folders: The components of that folder's path.
  func classes(named name: Name, nearestTo folders: [Substring]) -> [TypeEntity] {
    lookup.nearestTypes(named: name, to: folders, from: nil).filter { $0.kind == .class }
  }

  /// Every top-level class of a name, in whichever folder.
  func classes(named name: Name) -> [TypeEntity] {
    lookup.topLevel[name, default: []].filter { $0.kind == .class }
  }

  /// Whether the project has an app's entry point, and so most likely all of that app's code.
  var hasApplicationDelegate: Bool {
    types.contains {
      $0.kind == .class && $0.inherits(anyOf: FrameworkClasses.applicationDelegates)
    }
  }

  /// Whether some file outside the tests has a type's name, and neither declares nor extends it.
  func isMentionedElsewhere(_ type: TypeEntity) -> Bool {
    let ownFiles = Set(type.parts.map(\.file).filter { !$0.isTest })
    return mentionCounts[type.name, default: 0] > ownFiles.count
  }

  /// The project's types that adopt a protocol. A type in a test counts only in its own file.
  func adopters(of type: TypeEntity, from file: SourceFile) -> [TypeEntity] {
    type.descendants.filter { adopter in
      // The first part is the declaration, and the others are extensions.
      let home = adopter.parts[0].file
      return home === file || !home.isTest
    }
  }

  /// Whether a reference is to a function type, or has the name of an alias for one.
  func isFunctionType(_ reference: TypeReference) -> Bool {
    reference.isFunction || !reference.isCollection && functionAliases.contains(reference.name)
  }

  // MARK: Members

  /// The global variables of a name that a file can see.
  func globalVariables(named name: Name, from file: SourceFile) -> [Property] {
    globals[name]?.properties.filter { $0.file === file || !$0.fact.traits.contains(.private) }
      ?? []
  }

  /// The global functions of a name that a file can see.
  func globalFunctions(named name: Name, from file: SourceFile) -> [Function] {
    globals[name]?.functions.filter { $0.file === file || !$0.fact.traits.contains(.private) } ?? []
  }

  /// The methods named `name` that the project's extensions add to external types.
  func addedMethods(named name: Name) -> [Function] { addedMethods[name] ?? [] }

  /// Whether any type or extension of the project has a method of this name.
  func declaresMethod(named name: Name) -> Bool { methodNames.contains(name) }

  /// The property whose initial value a function computes.
  func property(initializedBy function: Function) -> Property? {
    let scope = function.owner?.members ?? globals
    return scope[function.name]?.properties.first { $0.getter === function }
  }

  // MARK: Spellings

  func spelling(of name: Name) -> String { spellings[name] ?? "" }

  func spelling(of property: Property) -> String { spelling(of: property.name) }

  /// As in `Screen.Header`.
  func spelling(of type: TypeEntity) -> String {
    guard let parent = type.parent else { return spelling(of: type.name) }
    return spelling(of: parent) + "." + spelling(of: type.name)
  }

  /// As in `Screen.open(_:animated:)`, or `Screen.open:animated:` in Objective-C.
  func spelling(of function: Function) -> String {
    if function.kind == .topLevelCode { return "top-level code" }
    var text = spelling(of: function.name)
    if function.file.isObjectiveC {
      if function.fact.selector != .none { text = spelling(of: function.fact.selector) }
    } else if function.kind == .method || function.kind == .initializer {
      let labels = function.parameters.map { $0.label == .none ? "_" : spelling(of: $0.label) }
      text += "(" + labels.map { $0 + ":" }.joined() + ")"
    }
    guard let owner = function.owner else { return text }
    return spelling(of: owner) + "." + text
  }
}
