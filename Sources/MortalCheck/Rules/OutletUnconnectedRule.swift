import MortalNib
import MortalReport

/// An implicitly unwrapped outlet is used, and nothing connects or assigns it.
enum OutletUnconnectedRule: CheckRule {
  static let rule = Rule.outletUnconnected

  /// An object of a nib that is an instance of some class.
  private typealias Appearance = (nib: ProjectNib, object: Nib.Object)

  static func findings(in evidence: Evidence) -> [Finding] {
    var (appearances, connected) = ([TypeEntity: Appearance](), [Name: Set<Name>]())
    for nib in evidence.nibs {
      // A plain view in another nib is only a place for the class, which loads its own.
      let wired = Set(nib.outlets.map(\.source))
      for object in nib.nib.objects {
        for type in nib.classes[object.index].flatMap(\.lineage)
        where appearances[type] == nil || wired.contains(object.index) && object.parent == nil {
          appearances[type] = (nib, object)
        }
      }
      // Going by names, a connection counts for a class of that name in any target.
      for outlet in nib.outlets {
        let source = nib.nib.objects[outlet.source]
        for name in [Name(source.className)]
          + nib.classes[source.index].flatMap(\.lineage).map(\.name)
        {
          connected[name, default: []].insert(Name(outlet.label))
        }
      }
    }
    return evidence.project.types.flatMap { type -> [Finding] in
      guard let appearance = appearances[type] else { return [] }
      let labels = connected[type.name, default: []]
      return type.storedProperties.filter {
        !labels.contains($0.name) && !labels.contains($0.fact.runtimeName)
      }
      .compactMap { finding(for: $0, of: type, in: appearance, evidence: evidence) }
    } + evidence.nibs.compactMap { missingView(in: $0, evidence: evidence) }
  }

  private static func finding(
    for outlet: Property, of type: TypeEntity, in appearance: Appearance, evidence: Evidence
  ) -> Finding? {
    guard outlet.fact.traits.isSuperset(of: [.outlet, .implicitlyUnwrapped]), outlet.getter == nil,
      !outlet.fact.traits.contains(.override),
      !evidence.analysis.usage.unresolvedStores.contains(outlet.name),
      evidence.uses(of: outlet, .assigned, .checked).isEmpty,
      let use = evidence.uses(of: outlet, .read).first
    else { return nil }
    let (name, nib) = (evidence.project.spelling(of: outlet), appearance.nib)
    let place = ChainLink(
      holder: nib.name, shortHolder: nib.name, via: name, phrase: "does not connect \(name)",
      location: nib.location(line: appearance.object.line))
    return finding(
      "the outlet '\(name)' is used at \(use.place.shortText), but nothing connects or assigns it",
      at: outlet.place.location,
      chain: [place, evidence.link(to: type, via: name, phrase: ".\(name)", at: outlet.place)],
      target: "nil", fix: "connect \(name) in \(nib.name), or remove it",
      doubt: evidence.lacksNibs ? "a nib that could not be read may connect it" : nil)
  }

  /// A view controller's own nib must give it a view.
  private static func missingView(in nib: ProjectNib, evidence: Evidence) -> Finding? {
    guard let owner = nib.nib.owner, let type = nib.type(of: owner.index),
      type.inherits("UIViewController") || type.inherits("NSViewController"),
      [nib.path.fileStem, nib.path.fileStem + "Controller"].contains(owner.className[...]),
      !nib.outlets.contains(where: { $0.source == owner.index && $0.label == "view" }),
      evidence.frameworkBase(of: type) != nil,
      !type.lineage.contains(where: {
        $0.members["loadView"] != nil || evidence.analysis.usage.viewSetters.contains($0)
      })
    else { return nil }
    let site = nib.location(line: owner.line)
    return finding(
      "the 'view' outlet of \(owner.className) is not connected, so loading its view crashes",
      at: site,
      chain: [
        ChainLink(
          holder: nib.name, shortHolder: nib.name, via: "view", phrase: "does not connect view",
          location: site),
        evidence.link(to: type, via: "view", phrase: ".view", at: type.place),
      ], target: "nil", fix: "connect the view outlet of File's Owner",
      doubt: nib.path.fileStem == owner.className
        ? nil : "the controller may load its view from elsewhere")
  }
}
