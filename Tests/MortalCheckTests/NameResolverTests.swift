import Testing

@testable import MortalCheck

@Suite struct NameResolverTests {
  private let source = IndexedSource(
    """
    var limit = 0
    protocol Agreed { var helper: Helper? { get set } }
    protocol Disputed { var helper: Helper? { get set } }
    class Helper {}
    class Strong: Agreed, Disputed { var helper: Helper? }
    class Weak: Disputed { weak var helper: Helper? }
    class Host: UIHostingController<Helper> {}
    class Screen: UIViewController {
      typealias Part = Helper
      static var count = 0
      @Published var text = ""
      func open() {}
      static func make() {}
    }
    """)

  private func resolver(in function: String = "Screen.open()") throws -> NameResolver {
    NameResolver(
      project: source.project, frameworks: FrameworkTable(),
      function: try source.function(function))
  }

  @Test(arguments: ["text", "open", "view", "navigationController"] as [Name])
  func aDeclaredOrInheritedMemberBelongsToSelf(name: Name) throws {
    #expect(try resolver().owner(ofBareName: name, hasSelf: true) == .receiver)
  }

  @Test func aStaticMemberBelongsToTheType() throws {
    let screen = try source.type("Screen")
    #expect(try resolver().owner(ofBareName: "count", hasSelf: true) == .type(screen))
  }

  @Test func aStaticMethodInheritsNoInstanceMember() throws {
    #expect(try resolver(in: "Screen.make()").owner(ofBareName: "view", hasSelf: true) == nil)
  }

  @Test func anyOtherBareNameIsAGlobal() throws {
    #expect(try resolver().owner(ofBareName: "limit", hasSelf: true) == nil)
    #expect(try resolver().global("limit")?.name == "limit")
  }

  @Test func aNestedAliasIsExpanded() throws {
    let part = try resolver().type(named: "Part", inside: source.type("Screen"))
    #expect(part.entity?.name == "Helper")
  }

  @Test func aRequirementIsStoredAsAllItsAdoptersStoreIt() throws {
    let storage = try #require(try resolver().storage("helper", of: source.type("Agreed")))
    #expect(storage.actual.owner?.name == "Strong")
    #expect(storage.isInferred)
  }

  @Test func nothingIsInferredIfTheAdoptersDisagree() throws {
    let storage = try #require(try resolver().storage("helper", of: source.type("Disputed")))
    #expect(storage.actual.owner?.name == "Disputed")
    #expect(!storage.isInferred)
  }

  @Test func aFrameworksFieldExistsOnlyInItsOwners() throws {
    let screen = ValueType(entity: try source.type("Screen"))
    let helper = ValueType(entity: try source.type("Helper"))
    #expect(try resolver().frameworkField("view", of: screen)?.type == "UIView")
    #expect(try resolver().frameworkField("view", of: helper) == nil)
  }

  @Test func aHostingControllersSubclassKnowsItsView() throws {
    let host = ValueType(entity: try source.type("Host"))
    #expect(try resolver().hostedView(of: host)?.name == "Helper")
  }

  @Test(arguments: [
    ("UIStackView", "UIView"), ("UIWindow", "UIView"), ("UITableViewCell", "UIView"),
    ("NSMatrix", "NSView"), ("NSWindow", "NSObject"), ("NSButtonCell", "NSObject"),
    ("UITabBarController", "UIViewController"), ("NSCollectionViewItem", "NSViewController"),
    ("NSTimer", "NSObject"), ("MyView", nil),
  ])
  func aFrameworksClassIsPlacedByItsName(name: String, superclass: String?) {
    #expect(FrameworkClasses.superclass(of: name) == superclass)
  }
}
