/// Narrows a project's releases down to those that may act on some properties.
///
/// Thousands of classes may each invalidate a `timer`, so a name or an action alone narrows too
/// little. Every result is in the order of the log.
struct ReleaseIndex {
  private let releases: [Release]
  private var positionsByProperty: [Property: [Int]] = [:]
  /// A release is vague if its property is unknown, or is only a protocol's requirement.
  private var vaguePositionsByName: [Name: [Int]] = [:]
  private var vaguePositionsByAction: [Release.Action: [Int]] = [:]

  init(of releases: [Release]) {
    self.releases = releases
    for (position, release) in releases.enumerated() {
      if let property = release.property, property.owner?.kind != .protocol {
        positionsByProperty[property, default: []].append(position)
      } else {
        vaguePositionsByName[release.name, default: []].append(position)
        vaguePositionsByAction[release.action, default: []].append(position)
      }
    }
  }

  /// Returns `nil` for a protocol's requirement, which any property of its name may meet.
  func releases(of property: Property) -> [Release]? {
    guard let own = positions(of: [property]) else { return nil }
    let named = own.filter { releases[$0].name == property.name }
    return releases(at: named + vaguePositionsByName[property.name, default: []])
  }

  /// Returns `nil` if one of the properties is a protocol's requirement.
  func releases(doing action: Release.Action, to properties: some Sequence<Property>) -> [Release]?
  {
    guard let own = positions(of: properties) else { return nil }
    let matching = own.filter { releases[$0].action == action }
    return releases(at: matching + vaguePositionsByAction[action, default: []])
  }

  private func positions(of properties: some Sequence<Property>) -> [Int]? {
    let distinct = Set(properties)
    guard distinct.allSatisfy({ $0.owner?.kind != .protocol }) else { return nil }
    return distinct.flatMap { positionsByProperty[$0, default: []] }
  }

  private func releases(at positions: [Int]) -> [Release] {
    positions.sorted().map { releases[$0] }
  }
}
