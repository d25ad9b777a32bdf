import MortalNib
import MortalReport

/// A legacy Mac call loads a nib, and nothing balances the extra retain on its top-level objects.
enum TopLevelLeakRule: SourceRule {
  static let rule = Rule.topLevelLeak

  static func findings(in evidence: Evidence) -> [SourceFinding] {
    evidence.outlets.legacyLoads.compactMap { load in
      let function = load.point.function
      let span = function.owner.map(evidence.lifetimes.span) ?? .mortal
      guard span != .immortal, !isBalanced(load, in: evidence), canLeak(load, in: evidence) else {
        return nil
      }
      let caller = evidence.project.spelling(of: function)
      let call = evidence.project.spelling(of: load.call)
      let site = load.point.location
      let link = ChainLink(holder: caller, via: call, phrase: "retains, through \(call)", at: site)
      let advice =
        "load with loadNibNamed:owner:topLevelObjects: or instantiateWithOwner:topLevelObjects:, "
        + "and keep the objects"
      return finding(
        "\(call) gives each top-level object an extra retain, and nothing releases those objects",
        at: site,
        chain: .path([link], to: "the nib's top-level objects"),
        fix: Fix(Fix.Change(.restructure, call, at: site, advice: advice)),
        doubt: span == .mortal ? nil : Doubt.mayBeImmortal("the nib's owner"))
    }
  }

  /// Which object a manual release acts on is not known, so any in the right place counts.
  private static func isBalanced(_ load: LegacyNibLoad, in evidence: Evidence) -> Bool {
    let loader = load.point.function
    return evidence.outlets.manualReleases.contains { release in
      let function = release.function
      if function === loader { return true }
      guard loader.owner != nil, function.owner === loader.owner else { return false }
      return function.kind == .deinitializer || function.file.facts.header.countsReferencesByHand
    }
  }

  /// A nib that is not known is taken to have something to leak.
  private static func canLeak(_ load: LegacyNibLoad, in evidence: Evidence) -> Bool {
    let named = evidence.nibs.filter { Name($0.resourceName) == load.nib }
    return named.isEmpty || named.contains(where: hasLeakingObject)
  }

  /// A window that is released when it closes balances its own retain.
  private static func hasLeakingObject(_ nib: ProjectNib) -> Bool {
    nib.nib.verdicts(under: .legacyMac).contains {
      $0.fate == .leakedUnlessReleased && !nib[$0.object].traits.contains(.releasedWhenClosed)
    }
  }
}
