"""A test file in each language.

Each has three tests: `first`, `second`, and a parametrised `third`. `ghost` is commented out, and
`quoted` stands inside a string. A line that ends in a section sign belongs to `second`.
"""

_SAMPLES = {
    "tests/test_cart.py": '''
import pytest
@pytest.fixture
def test_client(): ...
def test_first():
    source = """
def test_quoted():
"""
async def test_second():§
    assert total([]) == 0§
# def test_ghost():
@pytest.mark.parametrize("n", [1, 2])
def test_third(n):
    assert n
''',
    "checks.py": """
class Cart(unittest.TestCase):
    def test_first(self):
        self.assertIn("def test_quoted(self):", source)
    def test_second(self):§
        self.assertEqual(total([]), 0)§
    # def test_ghost(self):
    @parameterized.expand([(1,), (2,)])
    def test_third(self, n):
        self.assertTrue(n)
""",
    "src/cart.test.ts": """
describe("cart", () => {
  it("first, isn't it", () => {
    expect(/[`'"]/.test("x")).toBe(false);
    const source = `
      it("quoted", () => {${`a`}});
    `;
  });
  test.concurrent(§
    'second', async () => {§
    expect(total([])).toBe(0);§
  });§
  /* it("ghost", () => {}); */
  it.each([[f(1), ")"], [2, ""]])("third %i", (n) => {});
});
""",
    "test/cart.js": """
it(`first`, function () { run("it('quoted', f)"); split("x"); });
it('second', function (done) { done(); });§
// it('ghost', function () {});
test.each`
  a    | b
  ${1} | ${2}
`('third', ({a, b}) => {});
""",
    "cart_test.go": """
func TestMain(m *testing.M) {}
func Testify() {}
func TestFirst(t *testing.T) {
\tquote, source := '"', `
func TestQuoted(t *testing.T) {}`
}
func (s *Suite) TestSecond() {§
\ts.Zero(Total(nil))§
}§
// func TestGhost(t *testing.T) {}
func TestThird(t *testing.T) {
\tfor _, c := range cases { t.Run(c.name, c.run) }
}
""",
    "src/lib.rs": """
fn helper<'a>(x: &'a str) -> char { '"' }
#[cfg(test)]
mod tests {
    #[test]
    fn first() { parse(r#"say "hi"
        #[test] fn quoted() {}"#); }
    #[tokio::test(flavor = "multi_thread")]§
    #[should_panic(expected = "empty")]§
    async fn second() { total(&[]); }§
    // #[test] fn ghost() {}
    #[rstest]
    #[case(1)]
    #[case(2)]
    fn third(#[case] n: u8) {}
}
""",
    "CartTest.java": '''
class CartTest {
    @Test public void testFirst() { parse("""
        @Test void quoted() {}
        """); }
    @Test(expected = Empty.class)§
    @DisplayName("no items (at all)")§
    void second() throws Exception { total(); }§
    /** @Test void ghost() {} */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void third(int n) {}
}
''',
    "CartTest.kt": """
class CartTest {
    @Test fun `first, isn't it`() { parse("@Test fun quoted() {}") }
    @Test§
    fun second() = runTest { total() }§
    // @Test fun ghost() {}
    @ParameterizedTest @CsvSource("1", "2") fun third(n: Int) {}
}
""",
    "CartTests.cs": """
[TestFixture]
public class CartTests {
    [Fact] public void First() { Parse(@"c:\\" + @"
        [Fact] public void Quoted() {}"); }
    [TestMethod, Timeout(5)]§
    public async Task Second() { await Total(); }§
    // [Test] public void Ghost() {}
    [TestCase(1)]
    [TestCase(new[] { 2, 3 })]
    public void Third(object n) {}
}
""",
    "spec/cart_spec.rb": """
RSpec.describe Cart do
  it "first #{1}" do
    parse(<<~RUBY)
      it "quoted" do
    RUBY
  end
  it { is_expected.to be_second }§
=begin
  it "ghost" do
=end
  [1, 2].each do |n|
    it("third") { expect(n).to be }
  end
end
""",
    "test/cart_test.rb": """
class CartTest < Minitest::Test
  def test_first
    parse("def test_quoted")
  end
  test "second" do§
    assert_empty cart§
  end§
  # def test_ghost
  %w[a b].each do |n|
    test "third #{n}" do
    end
  end
end
""",
    "tests/CartTest.php": """
<?php
class CartTest extends TestCase {
    public function testFirst(): void { parse('
        public function testQuoted() {}'); }
    /** It isn't named as one.§
     * @test§
     */§
    public function second(): void { total(); }§
    /* public function testGhost() {} */
    #[Test]
    #[DataProvider('rows')]
    public function third(int $n): void {}
}
""",
    "Tests/CartTests.swift": '''
final class CartTests: XCTestCase {
    func testFirst() { parse("""
        func testQuoted() {}
        """) }
    func testSecond() async throws { total() }§
    // func testGhost() {}
    private func testHelper() {}
}
@Test("rows", arguments: [f(1), 2]) func third(n: Int) {}
''',
    "cart_test.cc": """
TEST(Cart, First) { Parse(R"x(
TEST(Cart, Quoted) {}
)x"); }
TEST_F(CartTest,§
       Second) { EXPECT_EQ(Total(), 0); }§
#if 0
TEST(Cart, Ghost) {}
#endif
TEST_P(Rows, Third) {}
INSTANTIATE_TEST_SUITE_P(All, Rows, Values(1, 2));
""",
}
SAMPLES = {name: text.replace("§", "") for name, text in _SAMPLES.items()}


def without_second(name, comment=None):
    """The sample with its second test removed, or else commented out."""
    lines = _SAMPLES[name].split("\n")
    if comment:
        return "\n".join(comment + x[:-1] if x.endswith("§") else x for x in lines)
    return "\n".join(line for line in lines if not line.endswith("§"))


def suite(*names):
    return "".join(f"def test_{n}():\n    assert price('{n}') == '{n} x'\n\n\n" for n in names)


FRUIT = ["apple", "pear", "plum", "fig", "lime", "date", "kiwi", "yuzu"]
FILE = "tests/test_shop.py"
SUITE = suite(*FRUIT)
