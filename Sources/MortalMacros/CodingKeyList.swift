import SwiftSyntax

/// The `CodingKeys` enum in a type's body, which says how the type is stored as `Codable`.
struct CodingKeyList {
  private let cases: [EnumCaseElementSyntax]

  init?(in group: some DeclGroupSyntax) {
    let enums = group.allMembers.compactMap { $0.declaration.as(EnumDeclSyntax.self) }
    guard let keys = enums.first(where: { $0.name.text == "CodingKeys" }) else { return nil }
    cases = keys.allMembers.compactMap { $0.declaration.as(EnumCaseDeclSyntax.self) }
      .flatMap(\.elements)
  }

  /// Whether a property has a case, or gives its name to a case's raw value.
  func has(_ property: String) -> Bool {
    element(for: property) != nil
      || cases.contains { rawValue(of: $0) == property.debugDescription }
  }

  /// The source of the raw value of a property's case, if that has one.
  func key(for property: String) -> String? { element(for: property).flatMap(rawValue) }

  /// The cases of an `@Observable` class are named after its storage, as in `_title`.
  private func element(for property: String) -> EnumCaseElementSyntax? {
    cases.first { $0.name.bareName == property }
      ?? cases.first { $0.name.bareName == "_" + property }
  }

  private func rawValue(of element: EnumCaseElementSyntax) -> String? {
    element.rawValue?.value.as(StringLiteralExprSyntax.self)?.trimmedDescription
  }
}
