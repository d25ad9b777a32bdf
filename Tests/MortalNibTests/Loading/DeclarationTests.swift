import Foundation
import MortalNib
import Testing

/// Properties of the types that apps give their outlets and inspectable values.
@Suite struct DeclarationTests {
  private final class Card: NibObject {
    var buttons: [NibObject]?
    var radius: CGFloat = 0
    var inset: CGFloat?
    var alpha: Double?
    var title: String?
    var hint: String? = "hint"
    var lines: Int?
    var count: Int? = 7

    override var members: [NibMember] {
      [
        collection("buttons", \.buttons), attribute("radius", \.radius),
        attribute("inset", \.inset), attribute("alpha", \.alpha), attribute("title", \.title),
        attribute("hint", \.hint), attribute("lines", \.lines), attribute("count", \.count),
      ]
    }
  }

  @Test func optionalsAndCGFloatsAreSet() throws {
    let numbers = ["radius": "1.5", "inset": "2", "alpha": "0.5", "lines": "0.0"].map {
      """
      <userDefinedRuntimeAttribute type="number" keyPath="\($0)"><real key="value" value="\($1)"/>
      </userDefinedRuntimeAttribute>
      """
    }
    let nib = try Nib(
      xml: """
        <document targetRuntime="iOS.CocoaTouch"><objects><view id="v" customClass="Card">
          <subviews><button id="b"/></subviews>
          <userDefinedRuntimeAttributes>\(numbers.joined())
            <userDefinedRuntimeAttribute type="string" keyPath="title" value="Hello"/>
            <userDefinedRuntimeAttribute type="string" keyPath="count" value="many"/>
            <userDefinedRuntimeAttribute type="nil" keyPath="hint"/>
          </userDefinedRuntimeAttributes>
          <connections><outletCollection property="buttons" destination="b" id="c"/></connections>
        </view></objects></document>
        """)
    var (loader, faults) = (NibLoader(policy: .iOS), [NibError]())
    loader.register(Card.init)
    loader.log = { faults.append($0) }
    let card = try #require(loader.load(nib).first as? Card)

    #expect(card.buttons?.map { "\($0)" } == ["UIButton #b"])
    #expect(card.radius == 1.5 && card.inset == 2 && card.alpha == 0.5)
    #expect(card.title == "Hello" && card.hint == nil && card.lines == 0)
    #expect(card.count == 7 && faults.map(\.code) == [.mismatch])
  }
}
