"""The few words that the checker knows.

No plain candidate is skipped on the strength of these lists. They weigh words, name a
difference, and tell a contradiction from a rewording in candidates with all four text fields.
"""

import re
from typing import NamedTuple

_FILLER = """
a about all also always an and any are as at be because been being both but by can could did do
does each every for from get gets got had has have here how i if in into is it it's its just let
make may me must my need needs now of on or our own please should since so such than that the
their them then there these they this those through to up us use used uses using via was we were
what when where which while who why will with would you your apply
al como con de del desde el en es esta este la las lo los para por que se siempre son su sus un
una usa uses y o
am auf aus bei bitte das dem den der des die ein eine einem einen einer für im immer ist mit
oder sind und von werden wird zu zum zur
au aux avec ce ces dans des du est et il le les ou par pour sont sur toujours une
ao com da do dos em na os sempre um uma
che di gli nel per
а в во всегда для и из или к как на о от по при с у что это
것 것을 수 때 때는 때에는 등 및 그 이 한다 된다 있다 해 주세요 항상 반드시 절대 꼭 경우 사용
이유 적용 방법 위해 대한 하는 할 함 쓴다 쓸 합니다 하세요
的 了 是 在 和 与 要 请 把 被 对 都 也 就 时 中 里 个 用 使 并 且 或 由 为 以 进 行 会 需 必 须
使用 必须 需要 进行 可以 应该 一定 统一 通过 必要 場合 理由 適用 方法
"""
FILLER = frozenset(_FILLER.split())

# Stems that turn up in notes on any subject.
_COMMONPLACE = "user prefer want lik run project repo repositor cod new 사용자 선호 프로젝트 코드"
COMMONPLACE = frozenset(_COMMONPLACE.split())

NEGATION = re.compile(
    r"""\b(?:not|no|never|none|nothing|nor|neither|cannot|\w+n't|dont|without|instead\ of
    |rather\ than|avoid\w*|stop|forbid\w*|prohibit\w*|disallow\w*|banned|unnecessary
    |nunca|jamás|sin|ni|evit\w+|en\ (?:lugar|vez)\ de|não|sem|nem|non|mai|senza
    |pas|jamais|sans|aucun\w*|nicht|nie|niemals|kein\w*|ohne|statt|niet|geen|nooit
    |не|нет|нельзя|без|вместо|안|못)\b
    |않|없|아니|금지|대신|불필요|불가|\b안[되돼된됨]|못[하한해함]|\b말[고아것라자]?\b|\b마(?:세요|라|십시오)?\b
    |지(?:말|마세요)|(?<!少|危)な(?:い|かった|く(?!て|な))|ません|(?<![必ま])ず|禁止|避け|代わり
    |不(?![同断过仅久足])|没|沒|(?<![区分特类级识性個特区識種])[别別](?![的人名の])|勿|[无無]|未|避免|严禁
    |非(?!常)|否(?![则則])|莫|停止|取消|やめ|控え|중단|삼가|피한다
    """,
    re.VERBOSE,
)
# Headings for lists of what not to do.
WARNING = re.compile(
    NEGATION.pattern
    + r"""|\b(?:don'?ts|bad|wrong|anti-?patterns?|mistakes?|pitfalls?|off-limits|verboten
    |interdit\w*|запрещ\w+)\b|[❌⛔🚫✗✘]|실수|안티|アンチ|错误做法|反模式""",
    re.VERBOSE,
)
PROHIBITION = re.compile(r"(?:never|do not|don'?t|avoid|nunca|nie|niemals|jamais|не)\b")
CONDITION = re.compile(
    r"""\b(?:only|unless|except|if|when|until|legacy|deprecated|obsolete
    |solo|sólo|salvo|nur|außer|seulement|sauf|только|кроме)\b
    |만\b|제외|경우|のみ|だけ|以外|場合|只|仅|除了|除非|如果""",
    re.VERBOSE,
)
RESTRICTION = re.compile(
    r"\b(?:only|unless|except|solo|sólo|salvo|nur|außer|seulement|sauf|только|кроме)\b"
    r"|(?<!지)만\b|제외|のみ|だけ|以外|只|仅|除了|除非"
)

# One scale a line. Words in one step mean the same, and different steps exclude each other.
_SCALES = """
enable activate on 켠다 켜 활성화 有効 启用 开启 / disable deactivate off 끈다 꺼 비활성화 無効
    禁用 关闭
increase raise bump grow extend enlarge 늘린 늘려 증가 높인 増や 上げ 增加 提高 调大 延长 /
    decrease reduce lower shrink shorten 줄인 줄여 감소 낮춘 減ら 下げ 减少 降低 调小 缩短
add include introduce insert keep 추가 포함 追加 添加 保留 / remove delete drop exclude omit
    삭제 제거 削除 删除 移除
allow permit accept 허용 許可 允许 / deny block reject refuse 차단 거부 拒否 拒绝
before prior earlier antes vor avant перед 전에 이전 前 / after later después nach après после
    후에 뒤에 이후 後 后
more above over greater higher larger longer newer 이상 以上 / less fewer below under smaller
    shorter older 이하 以下
max maximum most 최대 最大 最多 / min minimum least 최소 最小 最少
first / last
true / false
always / sometimes rarely
must required mandatory 필수 必須 必须 / may optional 선택 任意 可选
same identical / differs different
inside within 안에서 / outside 밖에서
sync synchronous synchronously / async asynchronous asynchronously
open / close
start begin / end finish
upgrade / downgrade
ascending / descending
public / private
local / remote / global
production prod 운영 本番 生产 / staging 스테이징 検証 / development dev 개발 開発 开发
ms millisecond / second sec 초 秒 / minute 분 分钟 / hour hourly 小时 / day daily 매일 毎日 每天
    / week weekly 매주 毎週 每周 / month monthly 매월 毎月 每月 / year yearly
kb / mb / gb / tb
monday / tuesday / wednesday / thursday / friday / saturday / sunday
check verify validate confirm ensure test
set configure specify define
run execute invoke call launch
fail crash break error
fix repair resolve correct
change update modify edit
create build generate
store save write persist
read load fetch
show display print
big large huge
"""


class Step(NamedTuple):
    scale: int
    position: int


SCALE_STEPS = {
    word: Step(scale, position)
    for scale, line in enumerate(_SCALES.replace("\n    ", " ").split("\n"))
    for position, synonyms in enumerate(line.split("/"))
    for word in synonyms.split()
}
OPPOSING_PREFIXES = ("un", "non", "dis", "de", "in", "im", "비", "불", "미")

_CONJUNCTIONS = "and or the a an y und 와 과 및 と や 和 与 或"
CONJUNCTIONS = frozenset(_CONJUNCTIONS.split())  # Words may change places around these.

_NUMBERS = """zero / one once 한 / two twice 두 二 两 / three 세 三 / four 네 四 / five 다섯 五
/ six 六 / seven 七 / eight 八 / nine 九 / ten 十"""
NUMBER_WORDS = {
    word: str(value) for value, step in enumerate(_NUMBERS.split("/")) for word in step.split()
}
