import SwiftSyntax

/// The members that `@Archivable` adds to a class, which leave its own initialisers as they were.
struct ClassExpansion {
  private let declaration: ClassDeclSyntax
  private let record: RecordExpansion
  private let isSubclass: Bool

  init(_ declaration: ClassDeclSyntax, record: RecordExpansion, isSubclass: Bool) {
    self.declaration = declaration
    self.record = record
    self.isSubclass = isSubclass
  }

  var members: [String] {
    guard hasOnlyImplicitInitializers else {
      return [description, initializer]
    }
    // An initialiser of ours would stop such a subclass from inheriting any.
    if isSubclass { return [description] }
    return [description, initializer, implicitInitializer]
  }

  private var hasOnlyImplicitInitializers: Bool {
    Property.all(in: declaration).allSatisfy(\.hasDefault)
      && !declaration.allMembers.contains {
        $0.declaration.as(InitializerDeclSyntax.self)?.modifiers.has("convenience") == false
      }
  }

  private var override: String { isSubclass ? "override " : "" }

  private var initializer: String {
    """
    \(record.access)\(override)init(_unarchiving reader: MortalArchive._Reader) throws {
    \(record.classAssignments)
    \(isSubclass ? "try super.init(_unarchiving: reader)" : "")
    }
    """
  }

  /// The compiler would have written this, had the macro added no initialiser.
  private var implicitInitializer: String {
    let superclass = declaration.inheritanceClause?.inheritedTypes.first?.type.trimmedDescription
    return superclass?.hasSuffix("NSObject") == true
      ? "\(record.access)override init() {}" : "init() {}"
  }

  private var description: String {
    let access = declaration.modifiers.has("open") ? "open " : record.access
    return """
      \(access)\(override)class func _describe(_ schema: MortalArchive._Schema) {
      \(isSubclass ? "super._describe(schema)" : "")
      \(record.schema)
      }
      """
  }
}
