/// The setters and variables of one object. Of two with one name, the later counts.
struct OutletTable {
  typealias Outlet = (prepare: NibMember.Prepare, isCollection: Bool)

  /// By the name as it is in `setFoo:`, which serves the outlets `foo` and `Foo` alike.
  private var setters: [String: Outlet] = [:]
  private var variables: [String: Outlet] = [:]

  init(_ members: [NibMember]) {
    for member in members {
      switch member.kind {
      case .setter(let prepare, let isCollection):
        setters[member.name.capitalizedFirst] = (prepare, isCollection)
      case .variable(let prepare): variables[member.name] = (prepare, false)
      case .action, .attribute: break
      }
    }
  }

  /// Every policy tries the setter first.
  func outlet(_ name: String, under policy: NibPolicy) -> Outlet? {
    setters[name.capitalizedFirst]
      ?? policy.variableNames(forOutlet: name).lazy.compactMap { variables[$0] }.first
  }
}
